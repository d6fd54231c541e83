// The phrases of watches and diffs, in English.
export default {
};
