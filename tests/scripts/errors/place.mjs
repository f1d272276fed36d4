const place = () => new Error().stack.split("\n", 3).join().replaceAll(import.meta.url, "URL");
console.log(place());
