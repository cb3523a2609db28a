// Every node is built here. Strings become text nodes and are never parsed, so users' text stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name === "tip" ? "data-tip" : name, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const div = (name, ...children) => html("div", { class: name }, children);
const span = (name, ...children) => html("span", { class: name }, children);

function outsideLink(address, ...children) {
  if (!/^https?:\/\//i.test(address)) return span(null, children);
  return html("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, children);
}

// The first few items, and a button for more. Long lists would otherwise make pages slow.
function paged(items, first, render, listClass = null) {
  const list = div(listClass);
  const button = html("button", { class: "more", onclick: () => grow(Math.max(4 * first, 40)) });
  function grow(count) {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + count).map(render));
    button.textContent = `Show more (${number(items.length - list.childElementCount)})`;
    if (list.childElementCount === items.length) button.remove();
  }
  const whole = div(null, list, button);
  grow(first);
  return whole;
}

function showTip(event) {
  const tip = document.getElementById("tip");
  const text = event.target.closest?.("[data-tip]")?.getAttribute("data-tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
}
