// What Streamlit cannot do from Python: keep the visitor's cookie, come back to a link after signing in,
// hear a click on a heatmap cell or a bar, and save a chart as a picture.
const WANTED = "kernel-weights link";

// Streamlit moves to another page in two steps, the query and then the path. Back must undo both at once.
const push = history.pushState.bind(history);
let queryPushedAt = -Infinity;
history.pushState = (state, title, address) => {
  const next = new URL(address, location.href);
  const samePage = next.pathname === location.pathname;
  const secondStep = !samePage && next.search === location.search && performance.now() - queryPushedAt < 1500;
  queryPushedAt = samePage && next.search !== location.search ? performance.now() : -Infinity;
  secondStep ? history.replaceState(state, title, address) : push(state, title, address);
};

// A picture is for a slide: dark text on white, whatever the page's theme.
const AXIS = { gridcolor: "#eceef1", zerolinecolor: "#b4b9c2", ticks: "" };
const FONT = { family: "Arial, Helvetica, sans-serif", color: "#23262d" };
const PAPER = { layout: { font: FONT, xaxis: AXIS, yaxis: AXIS } };

function savePicture(event) {
  const button = event.target.closest?.('[class*="st-key-picture-"]');
  if (!button) return;
  event.stopPropagation(); // the server has nothing to do
  const plot = button.closest('[class*="st-key-chart-"]').querySelector(".js-plotly-plot");
  const { width, height } = plot._fullLayout;
  const layout = { ...structuredClone(plot.layout), template: PAPER, paper_bgcolor: "white", font: FONT };
  const filename = button.className.match(/st-key-picture-(\S+)/)[1];
  layout.plot_bgcolor = "white";
  layout.title.subtitle.font.color = "#5d626b";
  window.Plotly.downloadImage({ data: plot.data, layout }, { filename, width: Math.max(width, 640), height, scale: 3 });
}

export default function ({ data, setTriggerValue }) {
  // Safari drops a script's cookie after seven days, so it is set anew at each visit and each click.
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const renew = () => {
    document.cookie = `${data.cookie}=${data.token}; Path=/; Max-Age=34560000; SameSite=Lax${secure}`;
  };
  renew();

  // The provider sends everyone back to the first page.
  const wanted = sessionStorage.getItem(WANTED);
  if (!data.admitted) {
    if (location.search) sessionStorage.setItem(WANTED, location.href);
  } else if (wanted) {
    sessionStorage.removeItem(WANTED);
    if (!location.search) location.replace(wanted);
  }

  // Charts come and go, so each is joined when the pointer reaches it.
  const join = (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    const chart = plot?.closest('[class*="st-key-click-"]')?.className.match(/st-key-click-(\S+)/)[1];
    if (!chart || !plot.on) return;
    if (plot.cellListener) plot.removeListener("plotly_click", plot.cellListener);
    plot.cellListener = ({ points: [point] }) => {
      if (point.data.type === "heatmap") setTriggerValue("cell", { chart, x: point.x, y: point.y });
      if (point.data.meta === "points") setTriggerValue("cell", { chart, x: point.customdata[0], y: point.customdata[1] });
      // A bar beside a heatmap stands for its line's diagonal cell.
      if (point.data.type === "bar") setTriggerValue("cell", { chart, x: point.data.xaxis === "x2" ? point.y : 0, y: point.y });
    };
    plot.on("plotly_click", plot.cellListener);
  };
  document.addEventListener("pointerover", join, true);
  document.addEventListener("pointerdown", renew, true);
  document.addEventListener("click", savePicture, true);
  return () => {
    document.removeEventListener("click", savePicture, true);
    document.removeEventListener("pointerover", join, true);
    document.removeEventListener("pointerdown", renew, true);
  };
}
