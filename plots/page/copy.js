// The Copy buttons. They copy a selection, since a page from a plain http server gets no navigator.clipboard.

for (const button of document.querySelectorAll("button.copy")) {
  const code = /** @type {Element} */ (button.parentElement?.querySelector("code"));
  button.addEventListener("click", () => {
    getSelection()?.selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
