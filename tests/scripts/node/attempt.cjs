// Prints what each function gives, or what it throws.
module.exports = (...actions) => {
  for (const action of actions) {
    try {
      console.log(action());
    } catch (error) {
      console.log(`${error}`, error.code);
    }
  }
};
