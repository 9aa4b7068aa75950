// The whole page. It is built again when the context or the theme changes.

const data = JSON.parse(document.getElementById("data").textContent);
const main = element("main", {});
let chosenContext = Math.max(
  data.contexts.findIndex(({ preliminary }) => !preliminary),
  0,
);

function sectionsOf(context) {
  const charts = [
    frontSection,
    mainEffectsSection,
    progressSection,
    shapeSection,
    effectsSection,
    heatMapSection,
  ];
  const parts = [answerSection, ...(context.best ? charts : []), failuresSection, tableSection];
  return parts.map((part) => part(context));
}

function show() {
  const context = data.contexts[chosenContext];
  const sections = context ? sectionsOf(context) : [];
  const table = sections.pop();
  sections.push(
    portabilitySection(data.portability, data.contexts),
    ...data.contests.map(contestSection),
    ...data.assessments.map(assessmentSection),
    table,
  );
  main.replaceChildren(...sections.filter(Boolean));
  if (context) document.title = `${context.title} · Trimtab`;
  drawPlots();
}

function pageHeader() {
  const themes = ["light", "dark"];
  const root = document.documentElement.dataset;
  root.theme = themes[Number(matchMedia("(prefers-color-scheme: dark)").matches)];
  const theme = chooser("Theme", themes, themes.indexOf(root.theme), (position) => {
    root.theme = themes[position];
    show();
  });
  const titles = data.contexts.map(({ title, file }, i) => `${i + 1}. ${title} (${file})`);
  const results = chooser("Results", titles, chosenContext, (position) => {
    chosenContext = position;
    show();
  });
  return element(
    "header",
    {},
    element("strong", {}, "Trimtab report"),
    titles.length > 1 && results,
    theme,
  );
}

document.body.append(pageHeader(), main);
show();
