// Keeps a page's figures up to date. The script's `data-from` names an address whose answer has the new
// content of each element that is marked `data-live`, under the same id. The element `#stale` shows while
// that address does not answer. A hidden tab asks for nothing, since it may be on the capped link.
const source = document.currentScript.dataset.from;
const EVERY = 2000;
const PATIENCE = 6000;

function renew(region, fresh) {
  const opened = new Map([...region.querySelectorAll("details[id]")].map((each) => [each.id, each.open]));
  for (const each of fresh.querySelectorAll("details[id]")) each.open = opened.get(each.id) ?? each.open;
  const controls = () => [...region.querySelectorAll("a, summary")];
  const focused = controls().indexOf(document.activeElement);
  if (region.innerHTML !== fresh.innerHTML) region.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  if (!document.hidden) {
    let isFresh = false;
    try {
      const response = await fetch(source, { signal: AbortSignal.timeout(PATIENCE) });
      if (response.ok) {
        const answer = new DOMParser().parseFromString(await response.text(), "text/html");
        for (const region of document.querySelectorAll("[data-live]")) renew(region, answer.getElementById(region.id));
        isFresh = true;
      }
    } catch {
      // The notice says so.
    }
    document.getElementById("stale").hidden = isFresh;
  }
  setTimeout(refresh, EVERY);
}
setTimeout(refresh, EVERY);
