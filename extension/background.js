// Sends the user's choices when the browser starts and after each change.
//
// Scripts cannot set a Sec- header, so a rule adds it. The rule matches one unguessable address of the
// portal and lasts for one request: no other request carries the header, into a tunnel or anywhere else.

import { header } from "./header.js";

const CONTROLS = "http://pared.internal/api/preferences/controls";
const RULE = 1;
const RETRY = "retry";
const api = globalThis.browser ?? chrome;

async function ask(choices) {
  const url = `${CONTROLS}?${crypto.randomUUID()}`;
  const value = header(choices);
  const rule = {
    id: RULE,
    condition: { urlFilter: `|${url}|` },
    action: { type: "modifyHeaders", requestHeaders: [{ header: "Sec-Pared-Prefs", operation: "set", value }] },
  };
  await api.declarativeNetRequest.updateSessionRules({ removeRuleIds: [RULE], addRules: value ? [rule] : [] });
  try {
    const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(20000) });
    if (!response.ok) throw new Error(`The proxy answered ${response.status}.`);
    const fault = /error="(?:Sec-Pared-Prefs: )?(.*)"/.exec(response.headers.get("Pared-Applied") ?? "");
    return { controls: await response.json(), fault: fault?.[1].replace(/\\(.)/g, "$1") };
  } finally {
    await api.declarativeNetRequest.updateSessionRules({ removeRuleIds: [RULE] });
  }
}

// `chosen` holds what was ever set here, and `unsent` the part of it that the proxy has yet to get.
async function sync({ change = {}, everything = false }) {
  const stored = await api.storage.local.get({ chosen: {}, unsent: {}, controls: [] });
  const unsent = { ...(everything ? stored.chosen : {}), ...stored.unsent, ...change };
  await api.storage.local.set({ unsent });
  let answer;
  try {
    answer = await ask(unsent);
  } catch {
    if (Object.keys(unsent).length) await api.alarms.create(RETRY, { delayInMinutes: 1 });
    const controls = stored.controls.map((each) => ({ ...each, value: unsent[each.key] ?? each.value }));
    return { controls, away: true };
  }
  if (answer.fault && Object.keys(unsent).length > 1) {
    // One refused value voids a whole header. Each of the others is still wanted.
    for (const [key, value] of Object.entries(unsent)) answer.controls = (await ask({ [key]: value })).controls;
  }
  // The proxy's values are the truth, since its preferences page changes them too.
  const own = answer.controls.filter(({ key }) => key in stored.chosen || key in unsent);
  const chosen = Object.fromEntries(own.map(({ key, value }) => [key, value]));
  await api.storage.local.set({ chosen, unsent: {}, controls: answer.controls });
  return answer;
}

let last = Promise.resolve();
const inTurn = (wish) => (last = last.catch(() => {}).then(() => sync(wish)));

api.runtime.onInstalled.addListener(() => inTurn({ everything: true }));
api.runtime.onStartup.addListener(() => inTurn({ everything: true }));
api.alarms.onAlarm.addListener(() => inTurn({}));
api.runtime.onMessage.addListener((wish, _sender, reply) => {
  inTurn(wish).then(reply);
  return true;
});
