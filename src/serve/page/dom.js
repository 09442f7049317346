// Everything from the server is shown with textContent, so a name is never taken for markup.

export const byId = (id) => document.getElementById(id);
export const clone = (id) => byId(id).content.firstElementChild.cloneNode(true);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text; // Keeps a selection.
}

export function fill(element, fields) {
  for (const [field, text] of Object.entries(fields)) {
    setText(element.querySelector(`[data-field="${field}"]`), text);
  }
}
