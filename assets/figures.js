// What every Plotly figure can do: open a point's frames, lasso phones, and be saved for print.
(() => {
  const PNG_SCALE = 4; // 384 dots to the inch at the size on screen

  const triggered = () => window.dash_clientside.callback_context.triggered.find((t) => t.value);

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-save]");
    const plot = button?.closest(".panel")?.querySelector(".js-plotly-plot");
    if (!plot) return;
    window.Plotly.downloadImage(plot, {
      format: button.dataset.save,
      filename: button.dataset.name,
      width: plot.clientWidth,
      height: plot.clientHeight,
      scale: button.dataset.save === "png" ? PNG_SCALE : 1,
    });
  });

  Object.assign(window.dash_clientside.shell, {
    open() {
      const href = triggered()?.value.points[0]?.customdata?.[0];
      if (typeof href === "string" && href.startsWith("/")) Polytract.go(href);
    },
    // The second item of a point's customdata is its phone, as written in an address.
    lasso() {
      const selection = triggered()?.value;
      if (!selection?.lassoPoints) return;
      const phones = new Set(selection.points.map((point) => point.customdata?.[1]));
      phones.delete(undefined);
      Polytract.go(Polytract.withParams(location.href, { phones: [...phones].join(",") }));
    },
  });
})();
