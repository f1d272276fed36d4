// Prices an Asian option for a grid of strikes and volatilities, on a cluster. To try it on one
// machine: `lateral cluster examples/cluster/sweep.js`. Argument: the paths for each price.
const assert = require("node:assert/strict");
const { connect } = require("../../node/cluster"); // In your own project: "lateral-js/cluster".

const model = { spot: 100, rate: 0.03, steps: 50, paths: Number(process.argv[2] ?? 2000) };
const scenarios = [];
for (let strike = 80; strike < 120; strike++) {
  for (let percent = 10; percent < 35; percent++) {
    scenarios.push({ strike, volatility: percent / 100, seed: scenarios.length + 1 });
  }
}

// Each scenario has its own seed, so its price does not depend on where it runs.
function simulate({ spot, rate, steps, paths }, { strike, volatility, seed }) {
  const drift = (rate - (volatility * volatility) / 2) / steps;
  const spread = volatility / Math.sqrt(steps);
  let state = seed;
  let payoffs = 0;
  for (let path = 0; path < paths; path++) {
    let price = spot;
    let total = 0;
    for (let step = 0; step < steps; step++) {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      price *= Math.exp(state < 0 ? drift - spread : drift + spread);
      total += price;
    }
    payoffs += Math.max(total / steps - strike, 0);
  }
  return (Math.exp(-rate) * payoffs) / paths;
}

async function main() {
  const cluster = await connect();
  try {
    const price = (scenario) => simulate(model, scenario);
    const prices = await cluster.map(scenarios, price);
    for (let i = 0; i < scenarios.length; i += 111) {
      const { strike, volatility } = scenarios[i];
      console.log(`strike ${strike}, volatility ${volatility.toFixed(2)}: ${prices[i].toFixed(4)}`);
      assert.equal(prices[i], price(scenarios[i]));
    }
    console.log("Each of those is the same as node's own.");
    console.log(String(cluster.explain(price)));
  } finally {
    await cluster.close();
  }
}

main();
