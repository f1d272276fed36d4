// parallel: must
process.env.TZ = "Europe/Berlin";
const results = new Float64Array(3000);
// prettier-ignore
for (let i = 0; i < results.length; i++) { // hot
  const date = new Date(1900, 0, 17 * i, 2, 30);
  date.setMonth(date.getMonth() + 1);
  results[i] = date.getTime() / 60000 + date.getDay() + date.getHours();
}
console.log(results.reduce((hash, result) => (hash * 31 + result) % 1000003));
