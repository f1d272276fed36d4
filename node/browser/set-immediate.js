/** @param {() => void} callback A timer would wait for a second in a hidden page. */
export function setImmediate(callback) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(undefined);
}
