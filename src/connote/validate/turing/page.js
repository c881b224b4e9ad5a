"use strict";
const element = (id) => document.getElementById(id);
const { header, sheets } = JSON.parse(element("test").textContent);
// Local files can share one store, so the entry is named after this test's first item.
const STORE = `connote-turing-${sheets[0][0][0]}`;
const SIDES = { 1: 1, ArrowLeft: 1, 2: 2, ArrowRight: 2 };

// `people` holds { rater, sheet, choices, at, saved } for all who started here, and `current` is the
// place of the one who is rating, if any.
let store = { changed: 0, people: [], current: null };
let state;

// For local files, a browser can lose the store's last writes on a reload. The tab's history keeps them.
function recall() {
  for (const kept of [history.state, stored()]) {
    if (kept?.changed > store.changed && kept.test === STORE) store = kept;
  }
  draw();
}

function stored() {
  try {
    return JSON.parse(localStorage.getItem(STORE));
  } catch {
    return null;
  }
}

function keep(changes) {
  store = { ...store, ...changes, test: STORE, changed: Math.max(Date.now(), store.changed + 1) };
  try {
    localStorage.setItem(STORE, JSON.stringify(store));
  } catch {
    element("unkept").hidden = false;
  }
  draw();
  history.replaceState(store, ""); // last, since Safari throws if this comes very often
}

function update(next) {
  keep({ people: store.people.map((person) => (person === state ? next : person)) });
}

function screen() {
  if (!state) return "welcome";
  return state.at < sheets[state.sheet].length ? "rating" : "done";
}

function draw() {
  state = store.people[store.current];
  const current = screen();
  for (const id of ["welcome", "rating", "done"]) element(id).hidden = id !== current;
  if (current === "rating") drawItem(sheets[state.sheet]);
  element("earlier").replaceChildren(...store.people.map(resumeButton));
  element("who").hidden = !state;
  element("rater").textContent = state?.rater ?? "";
  element("unsaved").hidden = Boolean(state?.saved);
  element("save").textContent = state?.saved ? "Save them again" : "Save my answers";
  element("saved").textContent = state?.saved ? confirmation() : "";
  element({ welcome: "name", rating: "cue", done: "save" }[current]).focus();
}

function confirmation() {
  const file = `Saved as ${fileName()}, among your downloads.`;
  if (state.choices.length < sheets[state.sheet].length) return `${file} You can go on here later.`;
  return `${file} Send that file to whoever gave you this page.`;
}

function resumeButton({ rater, sheet, choices, saved }, place) {
  const progress = `${choices.length} of ${sheets[sheet].length} answered, ${saved ? "" : "not "}saved`;
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = `Continue as ${rater} (${progress})`;
  button.addEventListener("click", () => keep({ current: place }));
  return button;
}

function drawItem(items) {
  const [, cue, ...words] = items[state.at];
  element("cue").textContent = cue;
  words.forEach((word, at) => {
    const button = element(`choice-${at + 1}`);
    button.firstChild.textContent = word;
    button.setAttribute("aria-pressed", state.choices[state.at] === at + 1);
  });
  element("place").textContent = `${state.at + 1} of ${items.length}`;
  Object.assign(element("bar"), { max: items.length, value: state.at });
  element("back").disabled = state.at === 0;
}

function start(event) {
  event.preventDefault();
  const [lot, tag] = crypto.getRandomValues(new Uint32Array(2));
  const asked = Number(location.hash.slice(1)) - 1;
  // The tag keeps two raters of one name apart.
  const name = element("name").value.trim() || "rater";
  element("name").value = "";
  const person = {
    rater: `${name}-${tag.toString(36).padStart(4, "0").slice(-4)}`,
    sheet: sheets[asked] ? asked : lot % sheets.length,
    choices: [],
    at: 0,
    saved: false,
  };
  keep({ people: [...store.people, person], current: store.people.length });
}

function choose(side) {
  const choices = [...state.choices];
  choices[state.at] = side;
  update({ ...state, choices, at: state.at + 1, saved: false });
}

function back() {
  if (state.at > 0) update({ ...state, at: state.at - 1 });
}

function fileName() {
  return `answers-${state.rater.replace(/[^\p{L}\p{N}-]+/gu, "_")}.csv`;
}

// A spreadsheet would run a cell that starts like a formula; an apostrophe makes it text.
function csvCell(value) {
  return `"${String(value).replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
}

function save() {
  const rows = sheets[state.sheet].map((item, at) => [...item, state.choices[at] ?? "", state.rater]);
  const text = [header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = fileName();
  link.click();
  update({ ...state, saved: true });
}

element("welcome").addEventListener("submit", start);
for (const side of [1, 2]) {
  // The second click of a double click would answer an item that the rater has not seen.
  element(`choice-${side}`).addEventListener("click", (event) => event.detail > 1 || choose(side));
}
for (const id of ["back", "revise"]) element(id).addEventListener("click", back);
for (const id of ["save", "save-part"]) element(id).addEventListener("click", save);
element("restart").addEventListener("click", () => keep({ current: null }));

document.addEventListener("keydown", (event) => {
  // A key that is held down must not answer a run of items.
  if (!state || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Backspace") back();
  else if (event.key in SIDES && screen() === "rating") choose(SIDES[event.key]);
  else return;
  event.preventDefault();
});
// Follow a second tab, so that a stale one cannot overwrite newer answers.
addEventListener("storage", recall);
addEventListener("beforeunload", (event) => {
  const unsaved = store.people.some(({ choices, saved }) => choices.length && !saved);
  if (unsaved && !element("unkept").hidden) event.preventDefault();
});
recall();
