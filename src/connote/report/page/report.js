"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const dialog = document.getElementById("passages");
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

// Users' text enters the page only as text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function wordPattern(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const spelt = literal.replace(/_/g, "[_\\s-]").replace(/'/g, "['’]");
  if (UNSPACED.test(word)) return new RegExp(`(${spelt})`, "iu");
  const ending = data.stemmed ? "\\p{L}*" : "";
  return new RegExp(`(?<![\\p{L}\\p{N}])(${spelt}${ending})(?![\\p{L}\\p{N}])`, "iu");
}

function withWordInBold(text, pattern) {
  if (!pattern) return [text];
  return text.split(pattern).map((piece, i) => (i % 2 ? element("b", "", piece) : piece));
}

function passage([before, match, after, source], pattern) {
  const text = element(
    "p",
    "",
    before ? "… " : "",
    ...withWordInBold(before, pattern),
    match ? element("mark", "", match) : "",
    ...withWordInBold(after, pattern),
    " …",
  );
  text.dir = "auto";
  return element("blockquote", "", text, element("footer", "", source));
}

function howChosen({ uses, holding, rows }, word) {
  const all = `${uses.toLocaleString("en")} use${uses === 1 ? "" : "s"}`;
  if (word === null) return `Of ${all}, these are most like this group and unlike the other.`;
  const nearest = `the ones closest to “${word}” in meaning`;
  const within = `“${word}” within ${data.window} words`;
  if (holding === null) return `Of ${all}, these are ${nearest}.`;
  if (holding === 0) return `None of ${all} has ${within}. These are ${nearest}.`;
  const count = `${holding.toLocaleString("en")} of ${all} ${holding === 1 ? "has" : "have"}`;
  if (holding >= rows.length) return `${count} ${within}. Among those, these are the closest.`;
  return `${count} ${within}. The others here are ${nearest}.`;
}

function showPassages(number) {
  const { word, title, parts } = data.entries[number];
  const pattern = word && wordPattern(word);
  document.getElementById("passages-title").textContent = title ?? word;
  document.getElementById("parts").replaceChildren(
    ...parts.flatMap((part) => [
      element("h3", "", part.label),
      element("p", "note", howChosen(part, word)),
      ...part.rows.map((row) => passage(data.passages[row], pattern)),
    ]),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
}

function showPeriod(slider) {
  const frames = document.querySelectorAll(".frame");
  const bars = document.querySelectorAll("#use-counts rect");
  frames.forEach((frame, place) => {
    for (const part of [frame, bars[place]]) {
      part.classList.toggle("current", place === slider.valueAsNumber);
    }
  });
  const label = frames[slider.valueAsNumber].querySelector("h3").textContent;
  document.querySelector("output").textContent = label;
  slider.setAttribute("aria-valuetext", label);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.entry) showPassages(target.dataset.entry);
  else if (target.id === "close") dialog.close();
});

// Dragging a selection out of a passage, or into one, also counts as a click on the backdrop.
let pressed;
dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
dialog.addEventListener("pointerup", ({ target }) => (pressed = target === pressed && target));
dialog.addEventListener("click", () => pressed === dialog && dialog.close());

// No style sheet opens a closed table in every browser.
const table = document.querySelector("details");
addEventListener("beforeprint", () => {
  const wasOpen = table.open;
  table.open = true;
  addEventListener("afterprint", () => (table.open = wasOpen), { once: true });
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("rect[data-entry]") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    showPassages(event.target.dataset.entry);
  }
});

for (const link of document.querySelectorAll("figure a[download]")) {
  link.href = link.closest("figure").querySelector("image").getAttribute("href");
  link.hidden = false;
}

const slider = document.getElementById("period");
if (slider) {
  slider.addEventListener("input", () => showPeriod(slider));
  // The thumb then stands under the middle of each bar.
  slider.style.setProperty("--stops", Number(slider.max) + 1);
  showPeriod(slider);
  // After Back, a browser can put the thumb where it was, and sends no input event.
  addEventListener("pageshow", () => showPeriod(slider));
}
