/* Miss Magix with three `for_the_lead` players. */
#define PLAYERS 3
#include "miss_magix.h"

static const double LIKING[5] = {0, 1, 2.8284271247461903, 5.196152422706632, 8}; /* pile ** 1.5 */
static const double ONE = 1.0 / 3, TWO = 5.0 / 21; /* the chance to win against so many rivals */

static inline void choose(int players, const int *shown, const int *ban, const int *score, int *want) {
  double likes[PLAYERS][3]; /* the same for whoever asks, so once a round */
  for (int p = 0; p < PLAYERS; p++) {
    double sum = 0;
    for (int c = 0; c < 3; c++) sum += likes[p][c] = LIKING[c == ban[p] ? 0 : shown[c]];
    double scale = sum ? 1 / sum : 0;
    for (int c = 0; c < 3; c++) likes[p][c] *= scale;
  }
  for (int p = 0; p < PLAYERS; p++) {
    int left = (p + 1) % PLAYERS, right = (p + 2) % PLAYERS;
    double left_leads = score[left] >= score[right], right_leads = score[right] >= score[left];
    double rating[3];
    for (int c = 0; c < 3; c++) {
      double a = likes[left][c], b = likes[right][c], x = a * left_leads, y = b * right_leads;
      double spite = (x > y ? x : y) / (a + b > 1e-9 ? a + b : 1e-9);
      double none = (1 - a) * (1 - b), one = a * (1 - b) + b * (1 - a), two = a * b;
      rating[c] = shown[c] * (none + one * (ONE + spite * (1 - ONE)) + two * (TWO + spite * 2 * (ONE - TWO)));
    }
    want[best_of(rating, 3, 7 & ~(1 << (ban[p] & 3)))] |= 1 << p;
  }
}
