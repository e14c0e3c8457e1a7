// Runs before a page's own scripts, and keeps its video and sound from loading or playing until a tap.
// players.py leaves out each section from "// if NAME" to "// end" that a page does not need,
// and writes the names and labels of the smaller copies in place of VERSIONS.

const waiting = new WeakMap(); // For each element that is held back: what the page has asked of it meanwhile.
const everHeld = [];
const tapped = new WeakSet();
const sources = new Map(); // Each MediaSource, by its address.
const media = HTMLMediaElement.prototype;
const { play, load, setAttribute } = media;
let lastTap;

// A proxy still looks like the browser's own function to scripts that check.
const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
const listen = (target, type, handler) => target.addEventListener(type, handler, true);
const allWaiting = () => everHeld.map((each) => each.deref()).filter((element) => waiting.has(element));
const sourceOf = (element) => element.src || element.querySelector("source")?.src;
const box = (element) => element.getBoundingClientRect();

// Calls, camera pictures and files from the device cost the link nothing here.
const isLocal = (element) =>
  element.srcObject?.getTracks || (/^(blob|data):/.test(sourceOf(element)) && !sources.has(sourceOf(element)));

const isAskedFor = (element) => {
  if (!lastTap) return false;
  const age = performance.now() - lastTap.timeStamp;
  const { left, right, top, bottom } = box(element);
  const { clientX: x, clientY: y } = lastTap;
  // A thumbnail that was tapped may take a while to become a player.
  return age < 1000 || (age < 20000 && x > left && x < right && y > top && y < bottom);
};

const restore = (element) => {
  const asked = waiting.get(element);
  if (!waiting.delete(element)) return;
  setAttribute.call(element, "preload", asked.preload || "metadata");
  if (asked.autoplay) setAttribute.call(element, "autoplay", "");
  if (asked.controls) element.controls = false;
  if (asked.load && !sources.has(element.currentSrc)) load.call(element);
  asked.open?.();
};

const release = (element) => {
  if (tapped.has(element)) return;
  tapped.add(element);
  restore(element);
  // if REFUSES_MEDIA
  // The proxy refuses this page's media until it hears of the tap, so a first attempt may have failed.
  const retry = () => element.error && !element.played.length && (load.call(element), play.call(element));
  const told = fetch(location.origin + "/.pared/tapped/");
  element.addEventListener("error", () => told.then(retry), { once: true });
  // end
  // if OFFERS_COPIES
  element.addEventListener("loadedmetadata", () => offerCopies(element), { once: true });
  // end
};

// Without controls, and without a button of the page's own, nothing would show that a tap plays it.
const showControls = (element, asked) => {
  if (!element.controls && !element.parentNode?.querySelector("button,[role=button]")) {
    asked.controls = element.controls = element.localName == "video";
  }
};

const noteAutoplay = (element) => {
  const asked = waiting.get(element);
  if (asked?.autoplay) isAskedFor(element) ? release(element) : showControls(element, asked);
};

const hold = (element) => {
  if (tapped.has(element)) return;
  if (isLocal(element)) return restore(element);
  if (!waiting.has(element)) {
    waiting.set(element, {});
    everHeld.push(new WeakRef(element));
    // Scripts cannot start it, so this comes from the browser's own controls.
    listen(element, "play", () => isLocal(element) || release(element));
  }
  const asked = waiting.get(element);
  if (element.preload != "none") {
    asked.preload = element.preload;
    setAttribute.call(element, "preload", "none");
  }
  if (element.autoplay) {
    asked.autoplay = true;
    element.removeAttribute("autoplay");
    noteAutoplay(element);
  }
};

wrap(media, "play", (_, element) => {
  hold(element);
  // Like browsers themselves, let a page that is in use make sounds, such as a ring or a game's effects.
  const isEffect = lastTap && element.localName == "audio" && !element.controls;
  if (waiting.has(element) && !isEffect && !isAskedFor(element)) {
    showControls(element, waiting.get(element));
    return Promise.reject(new DOMException("It waits for a tap.", "NotAllowedError"));
  }
  if (!isLocal(element)) release(element);
  return play.call(element);
});

// Browsers take load() as leave to ignore preload="none". With no source, or a MediaSource, it fetches nothing.
wrap(media, "load", (_, element) => {
  hold(element);
  const source = sourceOf(element);
  if (waiting.has(element) && source && !sources.has(source)) {
    if (!isAskedFor(element)) return void (waiting.get(element).load = true);
    release(element);
  }
  load.call(element);
});

// An element loads even if it is never put into the page, and begins as soon as a script allows it to.
const change = (element, name, value, apply) => {
  const asked = (name == "preload" || name == "autoplay") && (hold(element), waiting.get(element));
  asked ? (asked[name] = value) : apply();
  if (/^(src|autoplay)/.test(name)) {
    hold(element);
    noteAutoplay(element);
  }
};
wrap(media, "setAttribute", (native, element, [written, value]) => {
  const name = `${written}`.toLowerCase();
  change(element, name, value || name == "autoplay", () => native.call(element, written, value));
});
for (const name of ["src", "srcObject", "preload", "autoplay"]) {
  const property = Object.getOwnPropertyDescriptor(media, name);
  wrap(property, "set", (native, element, [value]) => change(element, name, value, () => native.call(element, value)));
  Object.defineProperty(media, name, property);
}
const afterMaking = (name, handler) => {
  const construct = (...details) => {
    const made = Reflect.construct(...details);
    handler(made);
    return made;
  };
  if (window[name]) window[name] = new Proxy(window[name], { construct });
};
afterMaking("Audio", hold);

// Players such as hls.js fetch segments once their MediaSource has opened, so they hear of that after the tap.
wrap(URL, "createObjectURL", (native, owner, [source]) => {
  const address = native.call(owner, source);
  if (source.sourceBuffers) sources.set(address, new WeakRef(source));
  return address;
});
for (const name of ["MediaSource", "ManagedMediaSource"]) {
  afterMaking(name, (source) =>
    listen(source, "sourceopen", (event) => {
      const element = allWaiting().find((each) => sources.get(each.currentSrc)?.deref() == source);
      if (!element) return;
      event.stopImmediatePropagation();
      Object.defineProperty(source, "readyState", { value: "closed", configurable: true });
      waiting.get(element).open = () => {
        delete source.readyState;
        if (source.readyState == "open") source.dispatchEvent(new Event("sourceopen"));
      };
    }),
  );
}

const watch = (root, find) => {
  new MutationObserver((changes) => {
    for (const element of find()) hold(element);
    // A frame shows its srcdoc whatever its src is, so pared's stand-in must go when a script changes that.
    for (const { attributeName, target } of changes) {
      if (attributeName && target.srcdoc?.includes("pared-frame")) target.removeAttribute("srcdoc");
    }
  }).observe(root, { childList: true, subtree: true, attributeFilter: ["src"] });
  return root;
};
const videos = document.getElementsByTagName("video");
const sounds = document.getElementsByTagName("audio");
watch(document, () => [...videos, ...sounds]);
wrap(Element.prototype, "attachShadow", (native, host, values) => {
  const root = native.apply(host, values);
  return watch(root, () => root.querySelectorAll("video,audio"));
});

// A player is the element and those around it that are hardly larger, which hold its poster and its buttons.
const isOnPlayer = (element, path) => {
  const own = box(element);
  for (let part = element; part && part != document.body; part = part.parentElement || part.parentNode?.host) {
    const { width, height } = box(part);
    if (!own.width || width > own.width + 99 || height > own.height + 99) return false;
    if (path.includes(part)) return !path.some((each) => each.href);
  }
};

const onTap = (event) => {
  if (!event.isTrusted || event.button) return;
  lastTap = event;
  for (const element of allWaiting()) {
    if (isOnPlayer(element, event.composedPath())) {
      let hasBegun;
      listen(element, "play", () => (hasBegun = true));
      release(element);
      // The page or the browser may answer the same tap, and would pause what was already playing.
      const begin = () => hasBegun || play.call(element).catch(() => {});
      setTimeout(() => (element.currentSrc ? begin() : listen(element, "loadstart", begin)), 400);
    }
  }
};
// A touch on the browser's own controls gives no click, and a key or a screen reader gives only a click.
listen(window, "pointerup", onTap);
listen(window, "click", onTap);
listen(window, "keydown", (event) => /^(Enter| |Media.*)$/.test(event.key) && !event.target.form && onTap(event));

// if REFUSES_MEDIA
// Manifests wait for the first tap on the page. So do the time limits that players set beside the request.
const firstTap = new Promise((resolve) => ["pointerup", "click", "play"].forEach((type) => listen(window, type, resolve)));
const later = setTimeout;
const heldRequests = new WeakSet();
let tapAt;
firstTap.then(() => (tapAt = performance.now()));
const patientTimeout = (handler, delay, ...values) => {
  if (!(delay > 2000 && handler.call)) return later(handler, delay, ...values);
  const timer = setInterval(() => performance.now() - tapAt >= delay && (clearInterval(timer), handler(...values)), delay);
  return timer;
};
const mustWait = (address) => {
  if (tapAt || lastTap || !/^[^?]*\.(m3u8|mpd)($|[?#])/i.test(address)) return false;
  setTimeout = patientTimeout;
  later(() => setTimeout == patientTimeout && (setTimeout = later));
  return true;
};
wrap(window, "fetch", (native, _, values) =>
  mustWait(values[0]?.url || values[0]) ? firstTap.then(() => native(...values)) : native(...values),
);
wrap(XMLHttpRequest.prototype, "open", (native, request, values) => {
  if (values[2] !== false && mustWait(values[1])) heldRequests.add(request);
  native.apply(request, values);
});
wrap(XMLHttpRequest.prototype, "send", (native, request, values) => {
  if (!heldRequests.delete(request)) return native.apply(request, values);
  firstTap.then(() => request.readyState == 1 && native.apply(request, values));
});
// end

// if OFFERS_COPIES
// The offer lies outside the body and comes only after a tap, so no framework meets it while it hydrates.
const offerCopies = (element) => {
  const original = element.currentSrc;
  if (!/^http/.test(original) || /\.pared\/|\.m3u8/.test(original) || !element.videoWidth || !(element.duration > 10)) return;
  const { left, top } = box(element);
  const offer = document.createElement("pared-offer");
  offer.style.cssText = `position:absolute;z-index:2147483647;left:${left + scrollX}px;top:${top + scrollY}px`;
  const switchTo = (address, time) => {
    element.src = address;
    element.currentTime = time;
    play.call(element).catch(() => {});
  };
  for (const [version, label] of VERSIONS) {
    const button = offer.appendChild(document.createElement("button"));
    button.textContent = label;
    button.style.cssText = "all:initial;display:inline-block;margin:6px 0 0 6px;padding:12px;border-radius:6px;font:14px sans-serif;color:#fff;background:#000c;cursor:pointer";
    button.onclick = () => {
      const time = element.currentTime;
      const format = element.canPlayType("application/vnd.apple.mpegurl") ? "m3u8" : "mp4";
      offer.remove();
      element.addEventListener("error", () => switchTo(original, time), { once: true });
      switchTo(original.replace(/\/\/.*?\//, `$&.pared/${version}.${format}/`), time);
    };
  }
  document.documentElement.append(offer);
  setTimeout(() => offer.remove(), 10000);
};
// end

document.currentScript.remove();
