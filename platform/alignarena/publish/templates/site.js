"use strict";

function compare(a, b) {
  const [x, y] = [a, b].map((text) => (text === "-" ? -Infinity : parseFloat(text.replace(/^[<>] /, ""))));
  return Number.isNaN(x) || Number.isNaN(y) ? a.localeCompare(b) : x - y || 0;
}

function makeSortable(table) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    const button = document.createElement("button");
    button.textContent = header.textContent;
    header.replaceChildren(button);
    button.onclick = () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[header.cellIndex].textContent;
      body.append(...[...body.rows].sort((a, b) => sign * compare(text(a), text(b))));
    };
  }
  const filter = document.createElement("input");
  Object.assign(filter, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  };
  table.parentElement.before(filter);
}

function showDuel(scenarios, first, second) {
  const body = document.querySelector("#duel tbody");
  const tally = { first: 0, second: 0, "cannot tell": 0 };
  body.replaceChildren();
  for (const { title, names, means, p } of scenarios) {
    const [i, j] = [names.indexOf(first), names.indexOf(second)];
    if (i < 0 || j < 0) continue;
    const better = p[i][j] >= 0.05 ? "cannot tell" : i < j ? "first" : "second";
    tally[better] += 1;
    const row = body.insertRow();
    for (const cell of [title, means[i].toFixed(3), means[j].toFixed(3), p[i][j].toFixed(4), better]) {
      row.insertCell().textContent = cell;
    }
  }
  document.getElementById("tally").textContent =
    `The first wins ${tally.first}, the second wins ${tally.second}, ` +
    `and ${tally["cannot tell"]} cannot be told apart.`;
}

document.querySelectorAll("table.sortable").forEach(makeSortable);

const data = document.getElementById("scenarios");
if (data) {
  const scenarios = JSON.parse(data.textContent);
  const choices = [...document.querySelectorAll("#choice select")];
  const update = () => showDuel(scenarios, ...choices.map((choice) => choice.value));
  for (const choice of choices) choice.onchange = update;
  update();
}
