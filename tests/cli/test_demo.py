from tests.report.looking import plain_text


def test_the_demo_prints_its_results_and_spares_a_file_of_the_same_name(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "energy-report.html").write_text("my own page")
    done = command("demo")
    assert (done.status, done.err) == (0, "")
    energy, freedom = " ".join(done.out.split()).split("freedom ~ party + period")
    assert "own difference is unusual" in energy
    assert "own difference is not unusual" in freedom
    assert "  since 1945: " in done.out
    assert done.out.splitlines()[-1].startswith("Wrote energy-report-2.html")
    assert "“energy” differ by party and period" in plain_text(tmp_path / "energy-report-2.html")
    assert (tmp_path / "energy-report.html").read_text() == "my own page"


def test_a_name_that_is_no_page_is_refused_at_once(command, tmp_path):
    done = command("demo", "-o", tmp_path / "notes.txt")
    assert (done.status, done.out) == (1, "")
    assert "must end in .html" in done.err
