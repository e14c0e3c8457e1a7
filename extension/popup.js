// Draws a menu for each control that the proxy lists, so a new level or view needs no new release.

const api = globalThis.browser ?? chrome;
const status = document.getElementById("status");
const AWAY = "The browser is not using a pared proxy just now. Changes are sent once it is.";

function field({ key, kind, choices, help }) {
  const options = kind === "switch" ? { off: "off", on: "on" } : choices;
  const input = document.createElement(Object.keys(options).length ? "select" : "input");
  input.append(...Object.entries(options).map(([value, words]) => new Option(words, value)));
  input.addEventListener("change", () => show({ change: { [key]: input.value } }));
  return Object.assign(input, { name: key, title: help, inputMode: kind === "number" ? "numeric" : "text" });
}

let asked = 0;

async function show(wish) {
  const turn = ++asked;
  if (wish.change) status.textContent = "Sending…";
  const { controls, fault, away } = await api.runtime.sendMessage(wish);
  if (turn !== asked) return;
  for (const control of controls) {
    const group = document.getElementById(control.group);
    if (!group) continue;
    let input = document.getElementsByName(control.key)[0];
    if (!input) {
      input = field(control);
      group.appendChild(document.createElement("label")).append(control.label, input);
      group.closest("details")?.removeAttribute("hidden");
    }
    const isBeingTyped = input === document.activeElement && !(control.key in (wish.change ?? {}));
    if (!isBeingTyped) input.value = control.value;
  }
  status.className = fault || away ? "bad" : "";
  status.textContent = away ? AWAY : (fault ?? (wish.change ? "Saved. Reload the page to see it." : "Connected to pared."));
}

show({});

const [tab] = await api.tabs.query({ active: true, currentWindow: true });
if (/^https?:/.test(tab?.url ?? "")) {
  const href = `http://pared.internal/site?host=${encodeURIComponent(new URL(tab.url).hostname)}`;
  Object.assign(document.getElementById("site"), { href, hidden: false });
}
