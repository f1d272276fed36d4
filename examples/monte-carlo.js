// Estimates how long a project will take, by trying it many times with random task lengths. The tasks
// in the CSV file are made up. Arguments: the number of trials, and a file to write the results to.
const fs = require("node:fs");
const path = require("node:path");

const trials = Number(process.argv[2] ?? 200000);
const file = process.argv[3];

// A task's row has its best, likely and worst number of days, and the earlier tasks that it waits for.
const csv = fs.readFileSync(path.join(__dirname, "made-up-project.csv"), "utf8");
const rows = csv.trim().split(/\r?\n/).slice(1).map((line) => line.split(","));
const names = rows.map(([name]) => name);
const tasks = rows.map(([, best, likely, worst, after]) => ({
  best: Number(best),
  likely: Number(likely),
  worst: Number(worst),
  after: after === "" ? [] : after.split(";").map((name) => names.indexOf(name)),
}));

// Draws from the triangular distribution.
function randomDays({ best, likely, worst }) {
  const range = worst - best;
  const u = Math.random();
  if (u < (likely - best) / range) return best + Math.sqrt(u * range * (likely - best));
  return worst - Math.sqrt((1 - u) * range * (worst - likely));
}

function tryProject() {
  const ends = [];
  for (const task of tasks) {
    let start = 0;
    for (const earlier of task.after) start = Math.max(start, ends[earlier]);
    ends.push(start + randomDays(task));
  }
  return Math.max(...ends);
}

const days = new Float64Array(trials);
for (let trial = 0; trial < trials; trial++) days[trial] = tryProject();
days.sort();

const results = [10, 50, 80, 95].map((percent) => ({
  percent,
  days: Math.ceil(days[Math.floor((trials * percent) / 100)]),
}));
console.log(`The chance of finishing in time, from ${trials} trials:`);
console.table(results);
if (file !== undefined) {
  const lines = results.map((result) => `${result.percent},${result.days}\n`);
  fs.writeFileSync(file, "percent,days\n" + lines.join(""));
}
