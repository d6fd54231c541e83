// The phrases of tables, in English.
export default {
};
