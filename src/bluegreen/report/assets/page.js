"use strict";

function roundLength(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return [5, 2, 1].map((step) => step * power).find((length) => length <= most);
}

function startViewer(viewer) {
  const find = (selector) => viewer.querySelector(selector);
  const view = find(".window");
  // The offsets are shares of the window, so that they survive a resize.
  let zoom = 1, x = 0, y = 0;

  function redraw() {
    x = Math.min(0, Math.max(1 - zoom, x));
    y = Math.min(0, Math.max(1 - zoom, y));
    view.style.setProperty("--zoom", zoom);
    view.style.setProperty("--x", `${100 * x}%`);
    view.style.setProperty("--y", `${100 * y}%`);
    view.classList.toggle("zoomed", zoom > 1);
    const shownM = viewer.dataset.widthM / zoom, barM = roundLength(shownM / 4);
    find(".scale i").style.width = `${(view.clientWidth * barM) / shownM}px`;
    find(".scale span").textContent = barM >= 1000 ? `${barM / 1000} km` : `${+barM.toPrecision(1)} m`;
  }

  for (const button of viewer.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => {
      const factor = Math.min(16, Math.max(1, zoom * button.dataset.zoom)) / zoom;
      [zoom, x, y] = [zoom * factor, 0.5 + (x - 0.5) * factor, 0.5 + (y - 0.5) * factor];
      redraw();
    });
  }
  view.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    x += event.movementX / view.clientWidth;
    y += event.movementY / view.clientHeight;
    redraw();
  });
  find(".frame")?.addEventListener("input", ({ target }) => {
    for (const sheet of viewer.querySelectorAll(".left .sheet, .right .sheet, .sites")) {
      [...sheet.children].forEach((part, index) => part.toggleAttribute("hidden", index !== +target.value));
    }
    find("output").textContent = find(".right img:not([hidden])").alt;
  });
  const swipe = find(".swipe"), handle = find(".divider i");
  const divide = () => view.style.setProperty("--swipe", `${swipe.value}%`);
  swipe?.addEventListener("input", divide);
  handle?.addEventListener("pointerdown", ({ pointerId }) => handle.setPointerCapture(pointerId));
  handle?.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    event.stopPropagation();
    swipe.value = (100 * (event.clientX - view.getBoundingClientRect().left)) / view.clientWidth;
    divide();
  });
  find(".borders")?.addEventListener("input", ({ target }) => (find(".outlines").hidden = !target.checked));
  new ResizeObserver(redraw).observe(view);
  matchMedia("print").addEventListener("change", redraw);
}

document.querySelectorAll(".viewer").forEach(startViewer);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
