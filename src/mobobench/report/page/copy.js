"use strict";
// A button with `data-copy` copies the text of the element that it names. A live page may gain such a button.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset?.copy) return;
  const source = document.getElementById(button.dataset.copy);
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: press Ctrl+C";
  }
  setTimeout(() => (button.textContent = label), 2000);
});
