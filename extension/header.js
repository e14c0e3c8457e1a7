// Choices as the value of Sec-Pared-Prefs, an RFC 9651 dictionary.

const quoted = (text) => `"${text.replace(/[\\"]/g, "\\$&").replace(/[^ -~]/g, "?")}"`;

// A header is ASCII, so an international host name goes in its encoded form.
const ascii = (word) => (/[^ -~]/.test(word) && URL.canParse(`http://${word}`) ? new URL(`http://${word}`).host : word);

export function header(choices) {
  return Object.entries(choices)
    .map(([key, value]) => `${key}=${quoted(value.trim().split(/[\s,]+/).map(ascii).join(" "))}`)
    .join(", ");
}
