/* A pass over configuration text for what libconfig would misread without a word, die of, or call
 * no more than a "syntax error". */
#pragma once

/* Returns NULL, or the first mistake with its line. No message quotes the text, which may hold a
 * password. Blanks each comma that ends a list, since only newer libconfigs take one. */
const char *prescan(char *text, int *line);
