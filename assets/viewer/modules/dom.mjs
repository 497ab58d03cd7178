// Building elements. Text only ever enters as text nodes, so labels are never read as markup.

// `el("button.tool", { onclick, hint: "…" }, "Text")`. Null and false children are left out.
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (key.startsWith("on")) node[key] = value;
    else if (key === "style") Object.entries(value).forEach((entry) => node.style.setProperty(...entry));
    else node.setAttribute(key === "hint" ? "data-hint" : key, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

// Like `fill`, but the focus passes to the new child with the same `data-focus`.
export function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.focus;
  fill(node, ...children);
  if (focused) node.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

// After a mouse click the button gives up the focus, so that Space still plays.
export function button(name, attributes, act, ...children) {
  const onclick = (event) => {
    if (event.detail) event.currentTarget.blur();
    act(event);
  };
  return el(`button.${name}`, { type: "button", onclick, ...attributes }, ...children);
}

// `options` are [value, text] pairs.
export function choice(label, options, chosen, pick) {
  const onchange = ({ target }) => pick(target.value);
  const items = options.map(([value, text]) => el("option", { value }, text));
  return Object.assign(el("select.field", { "aria-label": label, onchange }, items), { value: chosen });
}

export function coilTag({ name, title }, look) {
  const { colour, glyph } = look.coils[name];
  return el("span.coil", { style: { "--coil": colour }, "data-glyph": glyph, hint: title || null }, name);
}

export const phoneTag = ({ ipa, label }) =>
  el("span.phone", { "data-label": label === ipa ? null : label }, ipa);

export const fixed = (value, digits) =>
  Number.isNaN(value) ? "–" : value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");

export const percent = (share) => (Number.isNaN(share) ? "–" : `${Math.round(100 * share)}%`);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
