const app = document.querySelector("mutation-test-report-app");

function followTheme() {
  document.body.dataset.theme = app.theme;
  document.body.style.backgroundColor = app.themeBackgroundColor;
}

app.addEventListener("theme-changed", followTheme);
app.report = JSON.parse(document.getElementById("report").textContent);
followTheme();
