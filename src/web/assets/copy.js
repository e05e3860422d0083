// A copy button stays hidden where there is no clipboard, as over plain HTTP. A click on its text then selects it.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const copying = navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = await copying.then(() => "Copied", () => "Not allowed");
  });
}
