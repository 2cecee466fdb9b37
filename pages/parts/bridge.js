// What Streamlit cannot do from Python: set the visitor's cookie, and hear a click on a heatmap cell.
export default function ({ data, setTriggerValue }) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data.cookie}=${data.token}; Path=/; Max-Age=34560000; SameSite=Lax${secure}`;

  // Charts come and go, so each is joined when the pointer reaches it.
  const join = (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    const chart = plot?.closest('[class*="st-key-click-"]')?.className.match(/st-key-click-(\S+)/)[1];
    if (!chart || !plot.on) return;
    if (plot.cellListener) plot.removeListener("plotly_click", plot.cellListener);
    plot.cellListener = ({ points: [point] }) => {
      if (point.data.type === "heatmap") setTriggerValue("cell", { chart, x: point.x, y: point.y });
    };
    plot.on("plotly_click", plot.cellListener);
  };
  document.addEventListener("pointerover", join, true);
  return () => document.removeEventListener("pointerover", join, true);
}
