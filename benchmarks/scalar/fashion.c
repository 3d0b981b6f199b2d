/* Fashion with random cards, and the leading free colour in month 6. */
#include "common.h"

static double play(int P) {
  uint8_t deck[60], hand[5][12]; int left = 60, points[5] = {0}, pick[5], taken = 0;
  for (int i = 0; i < 60; i++) deck[i] = i / 12;
  for (int p = 0; p < P; p++) for (int i = 0; i < 12; i++) { int j = below(left); hand[p][i] = deck[j]; deck[j] = deck[--left]; }
  for (int m = 0; m < 12; m++) {
    int key[5] = {0}, pos = 0;
    for (; pos < 5 - P; pos++) { int j = below(left), c = deck[j]; deck[j] = deck[--left]; key[c] = (key[c] & ~7) + 8 + pos; }
    for (int t = 0; t < P; t++, pos++) {
      int p = (m + t) % P, j = below(12 - m), c = hand[p][j];
      hand[p][j] = hand[p][11 - m]; key[c] = (key[c] & ~7) + 8 + pos;
      if (m == 5) { int b = -1; for (c = 0; c < 5; c++) if (!(taken >> c & 1) && (b < 0 || points[c] > points[b])) b = c; pick[p] = b; taken |= 1 << b; }
    }
    int a = 0, b = 0;
    for (int c = 0; c < 5; c++) { int k = key[c] * 8 + c, lo = k < a ? k : a; a = k > a ? k : a; b = lo > b ? lo : b; }
    points[a & 7] += 2; points[b & 7] += b >= 64;
  }
  int best = 0, ties = 0;
  for (int p = 0; p < P; p++) if (points[pick[p]] > best) best = points[pick[p]];
  for (int p = 0; p < P; p++) ties += points[pick[p]] == best;
  first_scores += points[pick[0]];
  return points[pick[0]] == best ? 1.0 / ties : 0;
}
