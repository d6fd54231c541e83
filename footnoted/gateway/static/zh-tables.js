// The phrases of tables, in Chinese, model-written.
export default {
};
