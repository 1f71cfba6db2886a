// The page's elements and data. Text from users' files enters the page only as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Show a message in an element, or hide the element if there is none. */
function say(node, message) {
  node.textContent = message ?? "";
  node.hidden = !message;
}

function readBlock(id) {
  const block = byId(id);
  return block && JSON.parse(block.textContent);
}

/** From a list for each column to an object for each row. */
function rowsOf(columns) {
  const entries = Object.entries(columns);
  return Array.from(entries[0]?.[1] ?? [], (_, index) => {
    const row = {};
    for (const [name, values] of entries) row[name] = values[index];
    return row;
  });
}

const DATA = readBlock("data");
const PALETTE = DATA.palette;

const swatch = (call) =>
  element("span", { className: `swatch ${call}` }, PALETTE.CALL_LABELS[call]);
