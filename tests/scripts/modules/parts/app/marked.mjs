// It ends with no semicolon.
const value = 1
export { value as default }
