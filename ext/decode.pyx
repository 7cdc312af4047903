"""Prefix beam search: decodes slots into plate texts under a prior of formats and free text.

The formats form a trie whose edges are sets of symbols. A text reaches several nodes at once, and its prior is the sum
of what ends at them. Each prefix in the beam keeps the nodes that it has reached. Free text is a Markov chain over two
states, letter and digit.

`slots` is (slots, COLUMNS) probabilities, the last column for no character. `symbols` is (characters,) column numbers.
"""

from libc.math cimport log, pow
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memcpy, memset

from lprd.values import SYMBOLS
from lprd.values import Candidate

cdef extern from *:
    int __builtin_ctzll(unsigned long long) nogil

cdef enum:
    NOTHING = 35
    COLUMNS = 36
    FIRST_LETTER = 10
    MAX_LENGTH = 24
    BEAM_WIDTH = 16
    # Symbols tried in one slot.
    BRANCHES = 6
    MAX_NODES = 1000000

# Of a slot's probability, and of the best prefix's score.
cdef double NEGLIGIBLE = 1e-7
cdef bytes SPELLING = SYMBOLS.encode()

cdef struct Node:
    uint64_t symbols
    # The prior of any one prefix that reaches this node, and of any one text that ends at it.
    float passing
    float ending
    int first_child
    int sibling
    int parent
    # How symbol 0 is written on this edge: "0", "O", or "?" where the format allows both.
    char zero
    # A format of the named region ends here.
    char native

cdef struct Prefix:
    char symbols[MAX_LENGTH]
    int length
    uint64_t key
    double likelihood
    # The prior of the prefix under the formats, and as free text that ends in a letter or in a digit.
    double formatted
    double as_letter
    double as_digit
    double score
    int* nodes
    int node_count

cdef struct Step:
    int source
    int symbol
    uint64_t key
    double likelihood
    double formatted
    double score


cdef inline uint64_t extended(uint64_t key, int symbol) noexcept nogil:
    return key * 37 + symbol + 1


cdef class Decoder:
    cdef Node* nodes
    cdef int node_count, capacity, max_level_size
    cdef int level_sizes[MAX_LENGTH + 1]
    # The share of free text with exactly, and with at least, each length.
    cdef double free_ending[MAX_LENGTH + 2]
    cdef double free_passing[MAX_LENGTH + 2]
    cdef double stay, gain, sharpness
    cdef dict edges

    def __cinit__(self, free_lengths, double stay, double gain, double sharpness):
        cdef int length
        for length in range(MAX_LENGTH, -1, -1):
            self.free_ending[length] = free_lengths[min(length, len(free_lengths) - 1)]
            self.free_passing[length] = self.free_passing[length + 1] + self.free_ending[length]
        self.stay, self.gain, self.sharpness = stay, gain, sharpness
        self.edges = {}
        self.new_node(-1, 0, 0, 0)

    def __dealloc__(self):
        free(self.nodes)

    def add(self, list pieces, double share, bint native):
        self.add_from(0, 0, pieces, 0, share, native)

    cdef int add_from(self, int start, int depth, list pieces, int index, double prior, bint native) except -1:
        cdef int node, level
        cdef double left
        cdef tuple edge
        if index == len(pieces):
            self.nodes[start].ending += prior
            self.nodes[start].native |= native
            return 0
        for option in <tuple>pieces[index]:
            node, level, left = start, depth, prior * <double>(<tuple>option)[0]
            for place in <tuple>(<tuple>option)[1]:
                edge = self.edges.get(place) or self.new_edge(place)
                level += 1
                node = self.child(node, edge[0], edge[1], level)
                left /= <int>edge[2]
                self.nodes[node].passing += left
            self.add_from(node, level, pieces, index + 1, left, native)
        return 0

    cdef tuple new_edge(self, str place):
        columns = {SYMBOLS.index(character) for character in place.replace("O", "0")}
        zero = "0" if "O" not in place else "?" if "0" in place else "O"
        self.edges[place] = sum([<uint64_t>1 << <int>column for column in columns]), ord(zero), len(columns)
        return self.edges[place]

    cdef int child(self, int parent, uint64_t symbols, char zero, int level) except -1:
        cdef int node = self.nodes[parent].first_child
        while node and (self.nodes[node].symbols != symbols or self.nodes[node].zero != zero):
            node = self.nodes[node].sibling
        return node or self.new_node(parent, symbols, zero, level)

    cdef int new_node(self, int parent, uint64_t symbols, char zero, int level) except -1:
        cdef Node* grown
        cdef int node = self.node_count
        if node == MAX_NODES or level > MAX_LENGTH:
            raise OverflowError
        if node == self.capacity:
            grown = <Node*>realloc(self.nodes, (2 * node + 1024) * sizeof(Node))
            if not grown:
                raise MemoryError
            self.nodes, self.capacity = grown, 2 * node + 1024
        self.nodes[node] = Node(symbols, 0, 0, 0, 0, parent, zero, False)
        if parent >= 0:
            self.nodes[node].sibling = self.nodes[parent].first_child
            self.nodes[parent].first_child = node
        self.node_count += 1
        self.level_sizes[level] += 1
        self.max_level_size = max(self.max_level_size, self.level_sizes[level])
        return node

    cdef void begin(self, Prefix* prefix, int* node_buffer) noexcept nogil:
        memset(prefix, 0, sizeof(Prefix))
        prefix.likelihood = prefix.formatted = 1
        prefix.as_letter = prefix.as_digit = 0.5
        prefix.nodes, prefix.node_count = node_buffer, 1
        node_buffer[0] = 0

    cdef inline double as_letter(self, const Prefix* prefix, int symbol) noexcept nogil:
        if 0 < symbol < FIRST_LETTER:
            return 0
        return (prefix.as_letter * self.stay + prefix.as_digit * (1 - self.stay)) / 26

    cdef inline double as_digit(self, const Prefix* prefix, int symbol) noexcept nogil:
        if symbol >= FIRST_LETTER:
            return 0
        return (prefix.as_digit * self.stay + prefix.as_letter * (1 - self.stay)) / 10

    cdef void advance(self, const Prefix* source, int symbol, Prefix* target, int* node_buffer) noexcept nogil:
        cdef int index, node, count = 0
        target[0] = source[0]
        target.nodes = node_buffer
        if symbol == NOTHING:
            memcpy(node_buffer, source.nodes, source.node_count * sizeof(int))
            return
        for index in range(source.node_count):
            node = self.nodes[source.nodes[index]].first_child
            while node:
                if self.nodes[node].symbols >> symbol & 1:
                    node_buffer[count] = node
                    count += 1
                node = self.nodes[node].sibling
        target.node_count = count
        target.symbols[source.length] = symbol
        target.length += 1
        target.key = extended(source.key, symbol)
        target.as_letter, target.as_digit = self.as_letter(source, symbol), self.as_digit(source, symbol)

    cdef double prior(self, const Prefix* prefix) noexcept nogil:
        cdef double total = (prefix.as_letter + prefix.as_digit) * self.free_ending[prefix.length]
        cdef int index
        for index in range(prefix.node_count):
            total += self.nodes[prefix.nodes[index]].ending
        return total

    cdef void apply_temperature(self, const float* slot, double* row) noexcept nogil:
        cdef double total = 0
        cdef int column
        for column in range(COLUMNS):
            row[column] = slot[column] if slot[column] > 1e-12 else 0
            if self.sharpness != 1:
                row[column] = pow(row[column], self.sharpness)
            total += row[column]
        for column in range(COLUMNS):
            row[column] = row[column] / total if total > 0 else 1.0 / COLUMNS

    cdef int expand(
        self, const Prefix* prefix, int source, const double* row, uint64_t tried, Step* steps
    ) noexcept nogil:
        """Lists the ways to carry a prefix over one slot."""
        cdef float formatted[BRANCHES]
        cdef int columns[BRANCHES]
        cdef uint64_t symbols
        cdef float passing
        cdef int index, node, symbol, branch, branches = 0, count = 0
        cdef double as_free_text, likelihood
        if tried >> NOTHING & 1:
            likelihood = prefix.likelihood * row[NOTHING]
            as_free_text = (prefix.as_letter + prefix.as_digit) * self.free_passing[prefix.length]
            steps[0] = Step(source, NOTHING, prefix.key, likelihood, prefix.formatted, prefix.formatted + as_free_text)
            count, tried = 1, tried ^ <uint64_t>1 << NOTHING
        if prefix.length == MAX_LENGTH:
            return count
        while tried:
            columns[branches], formatted[branches] = __builtin_ctzll(tried), 0
            branches, tried = branches + 1, tried & (tried - 1)
        for index in range(prefix.node_count):
            node = self.nodes[prefix.nodes[index]].first_child
            while node:
                # A product, since no processor could predict which edges allow a symbol.
                symbols, passing = self.nodes[node].symbols, self.nodes[node].passing
                for branch in range(branches):
                    formatted[branch] += passing * <int>(symbols >> columns[branch] & 1)
                node = self.nodes[node].sibling
        for branch in range(branches):
            symbol = columns[branch]
            likelihood = prefix.likelihood * row[symbol] * self.gain
            as_free_text = (self.as_letter(prefix, symbol) + self.as_digit(prefix, symbol))
            as_free_text *= self.free_passing[prefix.length + 1]
            steps[count] = Step(
                source, symbol, extended(prefix.key, symbol), likelihood, formatted[branch],
                formatted[branch] + as_free_text,
            )
            count += 1
        return count

    cdef int search(self, const float[:, ::1] slots, Prefix* beam, int* node_buffer, double* evidence) noexcept nogil:
        """Leaves whole texts in `beam`, scored as likelihood times prior; `evidence` is the sum over every text."""
        cdef Prefix earlier[BEAM_WIDTH]
        cdef Step steps[BEAM_WIDTH * BRANCHES]
        cdef double row[COLUMNS]
        cdef double covered = 1, total, kept, floor = 0
        cdef int slot, index, best, count = 1, step_count
        cdef uint64_t tried
        cdef int* half
        self.begin(beam, node_buffer)
        for slot in range(slots.shape[0]):
            self.apply_temperature(&slots[slot, 0], row)
            covered *= top_columns(row, &tried)
            memcpy(earlier, beam, count * sizeof(Prefix))
            step_count = 0
            for index in range(count):
                step_count += self.expand(&earlier[index], index, row, tried, steps + step_count)
            total = score_steps(steps, step_count, tried >> NOTHING & 1)
            half = node_buffer + (slot + 1) % 2 * BEAM_WIDTH * self.max_level_size
            count, kept = 0, 0
            while count < BEAM_WIDTH and step_count:
                best = 0
                for index in range(step_count):
                    if steps[index].score > steps[best].score:
                        best = index
                if not count:
                    floor = steps[best].score * NEGLIGIBLE
                if not steps[best].score > floor:
                    break
                self.advance(
                    &earlier[steps[best].source], steps[best].symbol, &beam[count], half + count * self.max_level_size
                )
                beam[count].likelihood, beam[count].formatted = steps[best].likelihood, steps[best].formatted
                kept += steps[best].score
                count += 1
                step_count -= 1
                steps[best] = steps[step_count]
            if not count:
                break
            covered *= kept / total
        total = 0
        for index in range(count):
            beam[index].score = beam[index].likelihood * self.prior(&beam[index])
            total += beam[index].score
        # What fell out of the beam is taken to fare as well as what stayed in it.
        evidence[0] = total / covered
        return count if total > 0 else 0

    cdef str spell(self, const Prefix* prefix):
        """Writes each symbol 0 as the top_columns format does, or else as its neighbours suggest."""
        cdef char text[MAX_LENGTH]
        memset(text, 0, MAX_LENGTH)
        cdef double best = (prefix.as_letter + prefix.as_digit) * self.free_ending[prefix.length]
        cdef int index, node = 0
        for index in range(prefix.node_count):
            if self.nodes[prefix.nodes[index]].ending > best:
                node = prefix.nodes[index]
                best = self.nodes[node].ending
        for index in range(prefix.length - 1, -1, -1):
            text[index] = SPELLING[prefix.symbols[index]]
            if not prefix.symbols[index]:
                text[index] = self.nodes[node].zero if node else b"?"
                if text[index] == b"?":
                    text[index] = b"O" if among_letters(prefix, index) else b"0"
            node = self.nodes[node].parent if node else 0
        return text[:prefix.length].decode("ascii")

    cdef int* new_node_buffer(self) except NULL:
        cdef int* node_buffer = <int*>malloc(2 * BEAM_WIDTH * self.max_level_size * sizeof(int))
        if not node_buffer:
            raise MemoryError
        return node_buffer

    def decode(self, const float[:, ::1] slots, int most, int shortest, int longest, double share):
        cdef Prefix beam[BEAM_WIDTH]
        cdef double evidence
        cdef int count, index
        if slots.shape[1] != COLUMNS:
            raise ValueError(f"slots have {COLUMNS} columns")
        cdef int* node_buffer = self.new_node_buffer()
        try:
            with nogil:
                count = self.search(slots, beam, node_buffer, &evidence)
            ranked = sorted([
                (-beam[index].score, index) for index in range(count) if shortest <= beam[index].length <= longest
            ])
            share /= evidence
            texts = [(self.spell(&beam[<int>place]), -score * share) for score, place in ranked[:most]]
            return tuple([tuple.__new__(Candidate, text) for text in texts]), evidence
        finally:
            free(node_buffer)

    def describe(self, const unsigned char[::1] symbols):
        cdef Prefix prefixes[2]
        cdef int index, length = symbols.shape[0]
        if length > MAX_LENGTH:
            return -float("inf"), False
        cdef int* node_buffer = self.new_node_buffer()
        self.begin(prefixes, node_buffer)
        for index in range(length):
            self.advance(
                &prefixes[index % 2], symbols[index], &prefixes[1 - index % 2],
                node_buffer + (1 - index % 2) * self.max_level_size,
            )
        cdef Prefix* whole = &prefixes[length % 2]
        cdef bint native = False
        for index in range(whole.node_count):
            native |= self.nodes[whole.nodes[index]].native
        cdef double prior = self.prior(whole)
        free(node_buffer)
        return log(prior), native

    def likelihood(self, const float[:, ::1] slots, const unsigned char[::1] symbols):
        """The forward algorithm: sums over every choice of slots that spells the text."""
        cdef double reached[MAX_LENGTH + 1]
        cdef double row[COLUMNS]
        cdef int slot, index, length = symbols.shape[0]
        if slots.shape[1] != COLUMNS:
            raise ValueError(f"slots have {COLUMNS} columns")
        if length > MAX_LENGTH:
            return 0.0
        memset(reached, 0, sizeof(reached))
        reached[0] = 1
        for slot in range(slots.shape[0]):
            self.apply_temperature(&slots[slot, 0], row)
            for index in range(length, 0, -1):
                reached[index] *= row[NOTHING]
                reached[index] += reached[index - 1] * row[symbols[index - 1]] * self.gain
            reached[0] *= row[NOTHING]
        return reached[length]


cdef double top_columns(const double* row, uint64_t* chosen) noexcept nogil:
    """Chooses the columns worth trying and returns their share."""
    cdef double share = 0, top
    cdef int column, best
    chosen[0] = 0
    for _ in range(BRANCHES):
        best, top = -1, NEGLIGIBLE
        for column in range(COLUMNS):
            if row[column] > top and not chosen[0] >> column & 1:
                best, top = column, row[column]
        if best < 0:
            break
        chosen[0] |= <uint64_t>1 << best
        share += top
    return share


cdef double score_steps(Step* steps, int count, bint may_merge) noexcept nogil:
    """Turns priors into scores, joining the steps that spell one prefix: only a skipped slot can cause that."""
    cdef double total = 0
    cdef int index, other
    if may_merge:
        for index in range(count):
            if steps[index].symbol == NOTHING:
                for other in range(count):
                    if other != index and steps[other].key == steps[index].key:
                        steps[index].likelihood += steps[other].likelihood
                        steps[other].likelihood = 0
    for index in range(count):
        steps[index].score *= steps[index].likelihood
        total += steps[index].score
    return total


cdef bint among_letters(const Prefix* prefix, int index) noexcept nogil:
    cdef int before = index, after = index
    while before >= 0 and not prefix.symbols[before]:
        before -= 1
    while after < prefix.length and not prefix.symbols[after]:
        after += 1
    if before < 0 and after == prefix.length:
        return False
    return (before < 0 or prefix.symbols[before] >= FIRST_LETTER) and (
        after == prefix.length or prefix.symbols[after] >= FIRST_LETTER
    )
