/* Fashion with three `robust` players: `tactical` cards, the best `outlook`, and the `margin` lock. */
#define PLAYERS 3
#include "common.h"

/* A card turns a row's code n into 5n + colour + 1, so full rows have the codes from 781. */
enum { FULL = 781, CODES = 3906 };
static float expected[CODES][5];
static double held[13];

__attribute__((constructor)) static void before_timing(void) {
  static int total[CODES][5], rows[CODES];
  for (int code = CODES - 1; code >= 0; code--) {
    if (code >= FULL) {
      int rank[5] = {0}, first = 0, second = 0;
      for (int place = 5, n = code; place; place--, n = (n - 1) / 5) rank[(n - 1) % 5] += rank[(n - 1) % 5] ? 8 : 8 + place;
      for (int c = 0; c < 5; c++) if (rank[c] > first) first = rank[c];
      for (int c = 0; c < 5; c++) if (rank[c] > second && rank[c] < first) second = rank[c];
      for (int c = 0; c < 5; c++) total[code][c] = rank[c] == first ? 2 : second && rank[c] == second;
      rows[code] = 1;
    }
    for (int c = 0; c < 5; c++) expected[code][c] = (double)total[code][c] / rows[code];
    if (!code) break;
    rows[(code - 1) / 5] += rows[code];
    for (int c = 0; c < 5; c++) total[(code - 1) / 5][c] += total[code][c];
  }
  for (int cards = 0; cards <= 12; cards++) held[cards] = 1.3 * cards;
}

typedef struct { int hand[PLAYERS][5], colour[PLAYERS], points[5], unplayed[5], free, locked, code; } Game;

static inline void look_out(const Game *g, int p, double *outlook) {
  for (int c = 0; c < 5; c++)
    outlook[c] = g->points[c] + (double)expected[g->code][c] + held[g->hand[p][c]] + 0.5 * (g->unplayed[c] - g->hand[p][c]);
}

static inline void two_best(const double *outlook, int free, double *best, double *second) {
  double a = -1, b = -1;
  for (int c = 0; c < 5; c++) {
    double each = free >> c & 1 ? outlook[c] : -1, lower = each < a ? each : a;
    a = each > a ? each : a;
    b = lower > b ? lower : b;
  }
  *best = a, *second = b;
}

static inline void lock(Game *g, int p, const double *outlook) {
  g->colour[p] = best_of(outlook, 5, g->free);
  g->free &= ~(1 << g->colour[p]);
  g->locked++;
}

/* Locks if it is time, and returns the card to play. */
static inline int take_turn(Game *g, int p, int month) {
  int legal = 0, intended = 0, rivals = 0;
  if (g->locked < PLAYERS) { /* after that, outlooks decide nothing */
    int is_contested = g->locked - (g->colour[p] >= 0) < PLAYERS - 1;
    double outlook[5], best, second;
    look_out(g, p, outlook);
    two_best(outlook, g->free, &best, &second);
    if (g->colour[p] < 0 && is_contested && (best - second >= 2 - 1e-6 || month >= 8)) {
      lock(g, p, outlook);
      best = second;
    }
    double wanted = g->colour[p] < 0 ? second : best;
    for (int c = 0; c < 5; c++) intended |= (outlook[c] == best) << c, rivals |= (outlook[c] == wanted) << c;
    if (!is_contested) rivals = 0;
  }
  int mine = g->colour[p] < 0 ? intended & g->free : 1 << g->colour[p];
  rivals = (rivals | ~g->free) & ~mine;
  double stake[5], rating[5];
  for (int c = 0; c < 5; c++) stake[c] = (mine >> c & 1) - 0.5 * (rivals >> c & 1);
  for (int card = 0; card < 5; card++) {
    const float *after = expected[5 * g->code + card + 1];
    rating[card] = -stake[card];
    for (int c = 0; c < 5; c++) rating[card] += stake[c] * after[c];
    legal |= (g->hand[p][card] > 0) << card;
  }
  return best_of(rating, 5, legal);
}

static inline void lay(Game *g, int card) { g->code = 5 * g->code + card + 1; g->unplayed[card]--; }

static double play(int players) {
  Game g = {.colour = {-1, -1, -1}, .unplayed = {12, 12, 12, 12, 12}, .free = 31};
  uint8_t deck[60];
  int left = 60, score[PLAYERS];
  for (int i = 0; i < 60; i++) deck[i] = i / 12;
  for (int p = 0; p < PLAYERS; p++)
    for (int i = 0; i < 12; i++) { int j = below(left); g.hand[p][deck[j]]++; deck[j] = deck[--left]; }
  for (int month = 1; month <= 12; month++) {
    g.code = 0;
    for (int turn = 0; month == 12 && turn < PLAYERS; turn++) {
      int p = (month - 1 + turn) % PLAYERS;
      double outlook[5];
      if (g.colour[p] < 0) { look_out(&g, p, outlook); lock(&g, p, outlook); }
    }
    for (int i = PLAYERS; i < 5; i++) { int j = below(left); lay(&g, deck[j]); deck[j] = deck[--left]; }
    for (int turn = 0; turn < PLAYERS; turn++) {
      int p = (month - 1 + turn) % PLAYERS, card = 0;
      if (month < 12) card = take_turn(&g, p, month);
      else for (int c = 1; c < 5; c++) card += c * g.hand[p][c];
      g.hand[p][card]--;
      lay(&g, card);
    }
    for (int c = 0; c < 5; c++) g.points[c] += (int)expected[g.code][c];
  }
  for (int p = 0; p < PLAYERS; p++) score[p] = g.points[g.colour[p]];
  first_scores += score[0];
  return first_share(score, PLAYERS);
}
