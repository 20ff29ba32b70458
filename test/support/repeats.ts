/** How often a test repeats itself: `long` times under `npm run soak`, and `usual` times otherwise. */
export const repeats = (usual, long) => (process.env.SOAK ? long : usual);
