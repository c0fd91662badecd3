// Light or dark: the system's choice, until the operator makes their own.

const ITEM = "muster.theme";

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(ITEM) ?? "";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(ITEM) ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(ITEM);
  else localStorage.setItem(ITEM, next);
  applyTheme();
}
