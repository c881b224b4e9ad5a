from tests.report.looking import plain_text


def test_the_demo_prints_its_results_and_spares_a_file_of_the_same_name(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "freedom-report.html").write_text("my own page")
    done = command("demo")
    assert (done.status, done.err) == (0, "")
    for expected in ("party[T.Republican]", "yardstick", "Nearest to tax*", "  Democratic: "):
        assert expected in done.out
    assert done.out.splitlines()[-1].startswith("Wrote freedom-report-2.html")
    assert "“freedom” differ by party and period" in plain_text(tmp_path / "freedom-report-2.html")
    assert (tmp_path / "freedom-report.html").read_text() == "my own page"


def test_a_name_that_is_no_page_is_refused_at_once(command, tmp_path):
    done = command("demo", "-o", tmp_path / "notes.txt")
    assert (done.status, done.out) == (1, "")
    assert "must end in .html" in done.err
