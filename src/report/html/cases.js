// @ts-check
// Searches and filters the list of cases, and unfolds the one that the address names.

/** The parts of a case that a search reads. */
const SEARCHED = ".name, .driver, .code, .path, .place, .message";

const filters = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const cases = [...document.querySelectorAll("details")];
/** @type {Map<HTMLElement, string>} */
const texts = new Map();

/** @param {HTMLElement} entry */
function textOf(entry) {
  const text =
    texts.get(entry) ??
    Array.from(entry.querySelectorAll(SEARCHED), (part) => part.textContent)
      .join("\n")
      .toLowerCase()
      .replaceAll("`", "");
  texts.set(entry, text);
  return text;
}

/** A case must have every word, and one of the choices of each filter that has any. */
function applyFilters() {
  const form = new FormData(filters);
  // A message pasted from the terminal has backticks where the page has code.
  const query = String(form.get("words")).toLowerCase().replaceAll("`", "");
  const words = query.split(/\s+/).filter(Boolean);
  const choices = ["status", "change", "finding"]
    .map((name) => ({ name, chosen: form.getAll(name).map(String).filter(Boolean) }))
    .filter(({ chosen }) => chosen.length > 0);
  for (const entry of cases) {
    const isChosen = choices.every(({ name, chosen }) =>
      entry.dataset[name]?.split(" ").some((word) => chosen.includes(word)),
    );
    entry.hidden = !(isChosen && words.every((word) => textOf(entry).includes(word)));
  }
  const [shown, all] = [cases.filter((entry) => !entry.hidden), cases].map((list) =>
    list.length.toLocaleString("en"),
  );
  const status = document.getElementById("shown");
  if (status) status.textContent = shown === all ? "" : `${shown} of ${all} shown`;
}

function unfoldAddressed() {
  const entry = document.getElementById(location.hash.slice(1));
  if (!(entry instanceof HTMLDetailsElement)) return;
  if (entry.hidden) {
    filters.reset();
    applyFilters();
  }
  entry.open = true;
  entry.scrollIntoView();
}

document.documentElement.classList.add("has-script");
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
// The event comes before the fields are emptied.
filters.addEventListener("reset", () => setTimeout(applyFilters));
addEventListener("hashchange", unfoldAddressed);
unfoldAddressed();
