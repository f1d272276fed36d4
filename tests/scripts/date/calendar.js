// Fields, overflow, text forms and the ends of the range.
for (const time of [0, -1, 951782400000, 1709210096789, -62198755200000, 8.64e15, -8.64e15]) {
  const date = new Date(time);
  console.log(date, date.toUTCString(), `${date}`, date.getDay(), Date.parse(date.toISOString()) === time);
}
const date = new Date(2020, 0, 31, 23, 59, 59, 999);
console.log(date.setMonth(1), date.setHours(48, -1), date.setUTCFullYear(1999, 13), date.setDate(0), date);
console.log(date.toLocaleString(), date.toDateString(), date.toTimeString(), date - 1, date + 1);
console.log(Date.UTC(99), Date.UTC(), new Date(8.64e15 + 1), JSON.stringify(new Date(NaN)));
console.log(new Date(NaN).setFullYear(2000), new Date(NaN).setHours(1), Date.now() > 1.7e12);
