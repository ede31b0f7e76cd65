// What probes call. arena.rs describes the buffer, and runtime.rs supplies the constants.
// It is valid GLSL ES too, and has no loops, which would spend llvmpipe's iteration cap.

layout(std430) coherent buffer glassay_Arena { uint glassay_words[]; };
uniform uvec4 glassay_reports;  // sites, gauges, hits, prints
uniform uvec4 glassay_races;    // lowest suspects, suspects, log, epochs in a stamp
uniform uvec2 glassay_barriers; // groups, focus
uniform uvec3 glassay_threads;
uniform uvec4 glassay_pass;     // logs races, distrusts fences, group in focus + 1, printing invocation + 1

uint glassay_flags = 0u;
// Barriers passed so far.
uint glassay_epoch = 0u;
// After any of these, what the invocation does says nothing about the shader.
bool glassay_ran_away = false, glassay_cut_short = false, glassay_parked = false;

// A macro, since Mesa takes quadratic time and memory to inline a function at every site.
#define GLASSAY_SOUND !(glassay_ran_away || glassay_cut_short || glassay_parked)

uint glassay_flatten(uvec3 at, uvec3 size) { return at.x + size.x * (at.y + size.y * at.z); }
uvec3 glassay_global_id() { return gl_GlobalInvocationID + glassay_first_group * GLASSAY_LOCAL_SIZE; }
uint glassay_invocation() { return glassay_flatten(glassay_global_id(), glassay_group_count * GLASSAY_LOCAL_SIZE); }
uint glassay_group() { return glassay_flatten(gl_WorkGroupID + glassay_first_group, glassay_group_count); }
uint glassay_group_in_batch() { return glassay_flatten(gl_WorkGroupID, gl_NumWorkGroups); }
bool glassay_asked_for() { return all(lessThan(glassay_global_id(), glassay_threads)); }

uint glassay_mix(uint a, uint b) {
    uint h = (a ^ (a >> 15)) * 0x2C1B3C6Du + b;
    h = (h ^ (h >> 12)) * 0x297A2D39u;
    return h ^ (h >> 15);
}

void glassay_set(uint word, uint bits) {
    if (bits != 0u && (glassay_words[word] & bits) != bits) atomicOr(glassay_words[word], bits);
}

bool glassay_bit(uint bitmap, uint index) { return (glassay_words[bitmap + (index >> 5)] >> (index & 31u) & 1u) != 0u; }

void glassay_put(uint word, uvec4 values) {
    glassay_words[word] = values.x;
    glassay_words[word + 1u] = values.y;
    glassay_words[word + 2u] = values.z;
    glassay_words[word + 3u] = values.w;
}

// Findings.

void glassay_record(uint site, uvec4 first, uvec4 second) {
    uint slot = glassay_reports.x + 2u * site, id = glassay_invocation();
    atomicAdd(glassay_words[slot], 1u);
    // Only a new lowest invocation sends its values, so the example is the same on every run.
    if (glassay_words[slot + 1u] < ~id && atomicMax(glassay_words[slot + 1u], ~id) < ~id) {
        uint hit = atomicAdd(glassay_words[GLASSAY_HIT_COUNT], 1u);
        if (hit < GLASSAY_MOST_HITS) {
            uint word = glassay_reports.z + hit * GLASSAY_HIT_WORDS;
            glassay_words[word] = site;
            glassay_words[word + 1u] = id;
            glassay_put(word + 2u, first);
            glassay_put(word + 6u, second);
        }
    }
}

void glassay_count(bool on, uint gauge) {
    if (on) atomicAdd(glassay_words[glassay_reports.y + gauge], 1u);
}

void glassay_most(bool on, uint gauge, uint value) {
    if (on && glassay_words[glassay_reports.y + gauge] < value) atomicMax(glassay_words[glassay_reports.y + gauge], value);
}

// The first of `words` words for a print, or 0 if it is not to be made.
uint glassay_print(uint site, uint words) {
    if (!(GLASSAY_SOUND) || (glassay_pass.w != 0u && glassay_pass.w != glassay_invocation() + 1u)) return 0u;
    if (glassay_words[GLASSAY_PRINT_COUNT] > GLASSAY_PRINT_WORDS) return 0u;
    uint start = atomicAdd(glassay_words[GLASSAY_PRINT_COUNT], words + 2u);
    if (start + words + 2u > GLASSAY_PRINT_WORDS) return 0u;
    glassay_words[glassay_reports.w + start] = site + 1u;
    glassay_words[glassay_reports.w + start + 1u] = glassay_invocation();
    return glassay_reports.w + start + 2u;
}

// `blank` has a bit for each level of which nothing is written, whether levels are blended, and their number.
// Near the point where the choice of levels changes, drivers may go either way.
bool glassay_samples_blank(uvec3 blank, float lod) {
    lod = clamp(lod, 0.0, float(blank.z - 1u));
    uvec2 levels = uvec2(lod + (blank.y != 0u ? vec2(0.05, 0.95) : vec2(0.45, 0.55)));
    bvec2 are_blank = notEqual(uvec2(blank.x) >> levels & 1u, uvec2(0u));
    return blank.y != 0u ? any(are_blank) : all(are_blank);
}

// Races. A stamp orders accesses by group, then epoch, then invocation, and is never 0.
// Past the last epoch that fits, stamps only make more locations suspect, and the log decides.

// Bits for buffers and images: coherent writes that await a fence, and writes that were logged.
uint glassay_unfenced = 0u, glassay_logged = 0u, glassay_fenced = 0u;

// The stamp, the first of its epoch, the first of its group, and the stamps in a group.
uvec4 glassay_stamp(uint group, uint epochs, uint invocation) {
    uint group_start = group * epochs * GLASSAY_GROUP_SIZE + 1u;
    uint epoch_start = group_start + min(glassay_epoch, epochs - 1u) * GLASSAY_GROUP_SIZE;
    return uvec4(epoch_start + invocation, epoch_start, group_start, epochs * GLASSAY_GROUP_SIZE);
}

uvec4 glassay_rising(bool is_shared) {
    return glassay_stamp(is_shared ? 0u : glassay_group(), is_shared ? 0xFFFFFFFEu / GLASSAY_GROUP_SIZE : glassay_races.w, gl_LocalInvocationIndex);
}

// With groups and invocations reversed, so that the highest stamp is the lowest invocation's.
uvec4 glassay_falling(bool is_shared) {
    uint group = glassay_group_count.x * glassay_group_count.y * glassay_group_count.z - 1u - glassay_group();
    return glassay_stamp(is_shared ? 0u : group, is_shared ? 0xFFFFFFFEu / GLASSAY_GROUP_SIZE : glassay_races.w, GLASSAY_GROUP_SIZE - 1u - gl_LocalInvocationIndex);
}

bool glassay_rival(uint other, uvec4 mine) {
    return other != 0u && other != mine.x && (other - mine.y < GLASSAY_GROUP_SIZE || other - mine.z >= mine.w);
}

bool glassay_stranger(uint other) { return other != 0u && (other - 1u) % GLASSAY_GROUP_SIZE != gl_LocalInvocationIndex; }

bool glassay_log_is_full = false;

// This and glassay_touch are inlined at every access, and llvmpipe's compile time is quadratic in
// memory operations and branches, so they have as few as can be.
void glassay_append(bool on, uint site, uint location, uint value) {
    uint entry = GLASSAY_MOST_LOGGED;
    on = on && !glassay_log_is_full;
    if (on) entry = atomicAdd(glassay_words[GLASSAY_LOG_COUNT], 1u);
    glassay_log_is_full = glassay_log_is_full || (on && entry >= GLASSAY_MOST_LOGGED);
    if (entry < GLASSAY_MOST_LOGGED) {
        uint word = glassay_races.z + entry * GLASSAY_LOG_WORDS;
        glassay_put(word, uvec4(site | glassay_fenced << 30, location, glassay_group() * GLASSAY_GROUP_SIZE + gl_LocalInvocationIndex, glassay_epoch));
        glassay_words[word + 4u] = value;
    }
}

// One pass marks the locations that had a rival. The next logs every access to them.
void glassay_touch(bool suspect, uint site, uint key, uint location, uint value, uint written_space) {
    key &= GLASSAY_SUSPECT_BITS - 1u;
    bool logs = glassay_pass.x != 0u, marks = suspect && !logs;
    uint bit = 1u << (key & 31u), marked = atomicOr(glassay_words[glassay_races.y + (key >> 5)], marks ? bit : 0u);
    if (marks) atomicMax(glassay_words[glassay_races.x + site], ~key);
    logs = logs && (marked & bit) != 0u;
    glassay_append(logs, site + 1u, location, value);
    glassay_logged |= logs ? written_space : 0u;
}

bool glassay_fence(uint spaces) {
    if ((glassay_logged & spaces) != 0u) glassay_append(true, 0u, spaces, 0u);
    glassay_logged &= ~spaces;
    glassay_fenced |= spaces;
    glassay_unfenced &= ~spaces;
    return true;
}

// Barriers.

// `path` tells this arrival from one at another call or in another iteration.
void glassay_barrier(uint site, uint path) {
    glassay_flags |= glassay_unfenced != 0u ? GLASSAY_UNFENCED : 0u;
#if GLASSAY_VERIFIES
    if (!glassay_parked) {
        uint group = glassay_barriers.x + glassay_group() * GLASSAY_GROUP_WORDS;
        uint arrival = glassay_mix(glassay_mix(site, path), glassay_epoch) | 1u;
        // The first invocation's weight cancels all the others', if they all arrive alike.
        atomicAdd(glassay_words[group + 1u], gl_LocalInvocationIndex == 0u ? arrival * (1u - GLASSAY_GROUP_SIZE) : arrival);
        if (glassay_epoch >= glassay_words[group]) {
            glassay_parked = true;
            glassay_flags |= GLASSAY_PARKED;
            atomicMax(glassay_words[group + 2u], site + 1u);
            if (glassay_pass.z == glassay_group() + 1u) {
                glassay_words[glassay_barriers.y + 2u * gl_LocalInvocationIndex] = site + 1u;
                glassay_words[glassay_barriers.y + 2u * gl_LocalInvocationIndex + 1u] = arrival;
            }
        }
    }
    if (!glassay_parked)
#endif
    {
        groupMemoryBarrier();
        barrier();
    }
    glassay_epoch++;
}

// Loops.

uint glassay_spent = 0u, glassay_spent_together = 0u;
// The loop that ran longest of those that were stopped, and its site.
uint glassay_longest = 0u, glassay_longest_site = 0u;

// For a loop whose end is certain. It has no exit of its own, so that drivers can still unroll it.
bool glassay_tally(inout uint iterations) {
    glassay_ran_away = glassay_ran_away || glassay_spent >= GLASSAY_BUDGET;
    glassay_spent++;
    iterations++;
    return true;
}

bool glassay_tick(inout uint iterations) {
    if (glassay_ran_away || glassay_parked) return false;
    return glassay_tally(iterations) && !glassay_ran_away;
}

// For a loop that a whole group runs alike, and must leave alike, or its barriers would diverge.
bool glassay_tick_together(inout uint iterations) {
    if (glassay_spent_together > GLASSAY_BUDGET || glassay_parked) return false;
    glassay_spent_together++;
    return glassay_tally(iterations);
}

// A loop that ends while its condition is true, and not by `break`, was ended by the driver.
void glassay_leave(bool open, uint iterations, uint site) {
    glassay_cut_short = glassay_cut_short || open;
    bool longer = (open || glassay_ran_away) && iterations > glassay_longest;
    glassay_longest_site = longer ? site : glassay_longest_site;
    glassay_longest = longer ? iterations : glassay_longest;
}

bool glassay_fault_in_loop() {
    return (glassay_ran_away || glassay_cut_short) && glassay_longest != 0u;
}

// Each loop has two sites: for running away, and for being cut short.
void glassay_record_loop() {
    glassay_record(glassay_longest_site + (glassay_ran_away ? 0u : 1u), uvec4(glassay_longest, glassay_spent, 0u, 0u), uvec4(0u));
}

// The start and the end of an invocation.

#if GLASSAY_GATES_GROUPS
shared uint glassay_gate;
#endif

// Once one invocation has run away, later ones need not spend their budgets too.
bool glassay_begin() {
#if GLASSAY_GATES_INVOCATIONS
    return glassay_words[GLASSAY_RUNAWAY] <= ~glassay_invocation();
#elif GLASSAY_GATES_GROUPS
    if (gl_LocalInvocationIndex == 0u) glassay_gate = uint(glassay_words[GLASSAY_RUNAWAY] <= ~glassay_invocation());
    barrier();
    return glassay_gate != 0u;
#else
    return true;
#endif
}

void glassay_end() {
#if GLASSAY_VERIFIES
    // Tells an invocation that ended from one that the driver lost.
    if (glassay_pass.z == glassay_group() + 1u && !glassay_parked) glassay_words[glassay_barriers.y + 2u * gl_LocalInvocationIndex + 1u] = 1u;
#endif
    if (glassay_flags != 0u) {
        atomicOr(glassay_words[GLASSAY_FLAGS], glassay_flags);
        if (glassay_ran_away) atomicMax(glassay_words[GLASSAY_RUNAWAY], ~glassay_invocation());
    }
}
