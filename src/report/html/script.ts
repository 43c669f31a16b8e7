// Pages are complete without these scripts, so each script creates or reveals its own controls.

/** Copying the selection works on plain HTTP too, where browsers offer no clipboard API. */
export const COPY_SCRIPT = `
for (const pre of document.querySelectorAll("pre")) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(pre);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  button.addEventListener("blur", () => { button.textContent = "Copy"; });
  pre.before(button);
}
`;

/** The address is the only state: a change of filter goes into the history, and the page then follows the address. */
export const FILTER_SCRIPT = `
const form = document.querySelector(".filters");
const selects = [...form.querySelectorAll("select")];
const chosen = () => selects.filter(({ value }) => value).map(({ name, value }) => [name, value]);
function followAddress() {
  for (const option of form.querySelectorAll(".unknown")) option.remove();
  for (const select of selects) {
    const value = new URLSearchParams(location.search).get(select.name) ?? "";
    select.value = value;
    if (select.selectedIndex >= 0) continue;
    select.add(Object.assign(new Option(value + " (no such run)", value, false, true), { className: "unknown" }));
  }
  const filters = chosen();
  const passes = (facets) => filters.every(([name, value]) => facets[name] === value);
  const elements = [...document.querySelectorAll("[data-facets]")];
  for (const element of elements) element.hidden = !JSON.parse(element.dataset.facets).some(passes);
  for (const link of document.querySelectorAll("header nav a[href^='#']")) {
    link.hidden = document.getElementById(link.hash.slice(1)).hidden;
  }
  document.getElementById("no-match").hidden = elements.some(({ hidden }) => !hidden);
  form.querySelector("button").disabled = filters.length === 0;
}
function go(filters) {
  const url = new URL(location.href);
  url.search = new URLSearchParams(filters);
  history.pushState(null, "", url);
  followAddress();
}
form.addEventListener("change", () => go(chosen()));
form.querySelector("button").addEventListener("click", () => go([]));
addEventListener("popstate", followAddress);
addEventListener("pageshow", followAddress);
followAddress();
form.hidden = false;
`;
