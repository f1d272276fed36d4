// Setting `process.env.TZ` changes the zone, whose rules and names are node's.
const zones = `Europe/Amsterdam Europe/Stockholm EST5EDT America/New_York Europe/Dublin Asia/Kolkata
  Australia/Lord_Howe Pacific/Apia Africa/Casablanca America/Sao_Paulo US/Pacific Etc/GMT+5
  :Asia/Tokyo JST-9 No/Such_Zone UTC`;
const times = [-8.64e15, -4e12, -1.2e12, -7e11, 1e12, 1.01e12, 4.12e12, 3.000168e13, 8.63999e15];
// Some zone skips or repeats each of these local times.
const changes = [
  [2021, 2, 14, 2, 30],
  [2021, 10, 7, 1, 30],
  [2021, 2, 28, 2, 30],
  [2021, 9, 31, 2, 30],
  [2021, 9, 3, 2, 15],
  [2011, 11, 30, 12],
  [2017, 9, 15],
  [3021, 2, 11, 2, 30],
];

for (const zone of zones.split(/\s+/)) {
  process.env.TZ = zone;
  console.log(zone, ...times.map((time) => new Date(time).getTimezoneOffset()));
  console.log(" ", ...changes.map((fields) => new Date(...fields) / 60000));
  for (const time of [-1.2e12, 1e12, 1.01e12, 4.12e12]) console.log(" ", String(new Date(time)));
}
