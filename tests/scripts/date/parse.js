// The ISO format, and the looser forms that node accepts.
const texts = [
  "2020", "2020-02", "2020-02-30", "2020-13-01", "2020-02-03T04:05", "2020-02-03T04:05:06.789+01:30",
  "2020-02-03T24:00:00Z", "+012345-01-01", "-000000-01-01T00:00:00Z", "2020-02-03 04:05:06",
  "Jan 5 2020", "5 January 2020 10:30 PM", "March 7, 98 12:00 AM EST", "1/2/2003", "2003/1/2 3:04",
  "Tue, 14 Nov 2023 22:13:20 GMT", "Tue Nov 14 2023 22:13:20 GMT-0800 (Pacific)", "soon", "",
];
for (const text of texts) console.log(JSON.stringify(text), new Date(text));
