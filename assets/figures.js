// What every Plotly figure can do: open a point's frames, lasso phones, and be saved for print.
(() => {
  const PNG_SCALE = 4; // 384 dots to the inch at the size on screen
  const CAPTION_LINE = 16; // pixels
  const WIDEST = 1000; // any wider, and its text is too small across a printed page

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-save]");
    const plot = button?.closest(".panel")?.querySelector(".js-plotly-plot");
    if (!plot) return;
    const { save: format, name: filename, caption } = button.dataset;
    const room = caption ? caption.split("<br>").length * CAPTION_LINE + 16 : 0;
    const { margin } = plot.layout;
    const title = { text: caption, font: { size: 12 }, x: 0, y: 1, yanchor: "top", pad: { l: 10, t: CAPTION_LINE } };
    const layout = { ...plot.layout, title, margin: { ...margin, t: margin.t + room } };
    const size = { width: Math.min(plot.clientWidth, WIDEST), height: plot.clientHeight + room };
    const scale = format === "png" ? PNG_SCALE : 1;
    window.Plotly.downloadImage({ data: plot.data, layout }, { format, filename, scale, ...size });
  });

  const HANDLERS = {
    plotly_click({ points }) {
      const href = points[0]?.customdata?.[0];
      if (typeof href === "string" && href.startsWith("/")) Polytract.go(href);
    },
    // The second item of a point's customdata is its phone, as written in an address.
    plotly_selected(selection) {
      if (!selection?.lassoPoints) return;
      const phones = new Set(selection.points.map((point) => point.customdata?.[1]));
      phones.delete(undefined);
      Polytract.go(Polytract.withParams(location.href, { phones: [...phones].join(",") }));
    },
  };

  // Plotly's own events, because Dash's copies of them lack the customdata of a heat map's cells.
  function listen({ target }) {
    const plot = target.closest(".js-plotly-plot");
    for (const [name, handler] of Object.entries(plot?.on ? HANDLERS : {})) {
      plot.removeListener(name, handler);
      plot.on(name, handler);
    }
  }

  document.addEventListener("pointerdown", listen, true);
})();
