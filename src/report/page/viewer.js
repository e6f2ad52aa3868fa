const app = document.querySelector("mutation-test-report-app");

function followTheme() {
  document.body.dataset.theme = app.theme;
  document.body.style.backgroundColor = app.themeBackgroundColor;
}

/** The viewer cannot open a file with % in its name, so a full-width one stands in. */
function openable(files) {
  return Object.fromEntries(
    Object.entries(files).map(([path, file]) => [path.replaceAll("%", "\uff05"), file]),
  );
}

app.addEventListener("theme-changed", followTheme);
const report = JSON.parse(document.getElementById("report").textContent);
app.report = { ...report, files: openable(report.files), testFiles: openable(report.testFiles) };
followTheme();
