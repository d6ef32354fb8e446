/** How tightly operators bind. An operand parsed at one level takes only the operators above it. */
export const [OR, AND, NOT, COMPARISON, OTHER, SUM, PRODUCT, SIGN] = [1, 2, 3, 5, 6, 7, 8, 9];
