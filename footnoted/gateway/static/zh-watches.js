// The phrases of watches and diffs, in Chinese, model-written.
export default {
};
