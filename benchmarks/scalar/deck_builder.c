/* The gallery's deck-builder, where everybody plays `money`. Cards are kept in order, as there.
   Nobody buys an action card, but each turn still looks for one. */
#include "common.h"
#include <string.h>

enum { COPPER, SILVER, GOLD, ESTATE, DUCHY, PROVINCE, CURSE, KINDS = 13, MOST_TURNS = 60 };
static const int SUPPLY[KINDS] = {32, 40, 30, 8, 8, 8, 10, 10, 10, 10, 10, 10, 10};
static const int COINS[KINDS] = {1, 2, 3};

typedef struct { int size; uint8_t card[255]; } Pile;
typedef struct { Pile deck, hand, discard; int score, turns; } Player;

static void move_all(Pile *from, Pile *to) {
  memcpy(to->card + to->size, from->card, from->size);
  to->size += from->size, from->size = 0;
}

static void shuffle(Pile *pile) {
  for (int i = pile->size; i > 1; i--) {
    int j = below(i), card = pile->card[j];
    pile->card[j] = pile->card[i - 1], pile->card[i - 1] = card;
  }
}

static void take_cards(Player *p, int count) {
  while (count--) {
    if (!p->deck.size) move_all(&p->discard, &p->deck), shuffle(&p->deck);
    if (p->deck.size) p->hand.card[p->hand.size++] = p->deck.card[--p->deck.size];
  }
}

static void take_turn(Player *p, int *supply) {
  int coins = 0;
  p->turns++;
  for (int i = 0; i < p->hand.size; i++) {
    if (p->hand.card[i] > CURSE) abort();
    coins += COINS[p->hand.card[i]];
  }
  int card = coins >= 8 && supply[PROVINCE] ? PROVINCE
           : coins >= 6 && supply[GOLD] ? GOLD
           : coins >= 3 && supply[SILVER] ? SILVER : -1;
  if (card >= 0) {
    supply[card]--, p->discard.card[p->discard.size++] = card;
    p->score += card == PROVINCE ? 6 : 0;
  }
  move_all(&p->hand, &p->discard);
  take_cards(p, 5);
}

static double play(int players) {
  Player table[4];
  int supply[KINDS], standing[4], is_over = 0;
  memcpy(supply, SUPPLY, sizeof supply);
  for (Player *p = table; p < table + players; p++) {
    p->deck.size = 10, p->hand.size = p->discard.size = p->turns = 0, p->score = 3;
    for (int i = 0; i < 10; i++) p->deck.card[i] = i < 7 ? COPPER : ESTATE;
    shuffle(&p->deck), take_cards(p, 5);
  }
  for (int round = 0; round < MOST_TURNS && !is_over; round++, rounds++)
    for (int seat = 0; seat < players && !is_over; seat++) {
      int gone = 0;
      take_turn(&table[seat], supply);
      for (int kind = 0; kind < KINDS; kind++) gone += !supply[kind];
      is_over = !supply[PROVINCE] || gone >= 3;
    }
  for (int p = 0; p < players; p++) standing[p] = 100 * table[p].score - table[p].turns;
  first_scores += table[0].score;
  return first_share(standing, players);
}
