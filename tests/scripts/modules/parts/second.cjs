module.exports = { saw: Object.keys(require("./first.cjs")), isMain: require.main === module };
