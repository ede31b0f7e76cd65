// The functions that probes call. docs/sanitizer.md defines the terms.
//
// runtime.rs defines the constants that start with GLASSAY_, and records.rs the offsets of the
// arena's records and the uniforms glassay_pass_*, glassay_arena_* and glassay_dispatch_*.
//
// All of it is valid GLSL ES too. It has no loops, which would spend llvmpipe's iteration cap.

layout(std430, binding = GLASSAY_ARENA_BINDING) coherent buffer glassay_Arena {
    uint glassay_words[];
};

// What this invocation will add to the header's flags when it ends.
uint glassay_flags = 0u;
// The barriers that it has passed.
uint glassay_epoch = 0u;

// After any of these, what the invocation does says nothing about the shader.
bool glassay_ran_away = false, glassay_cut_short = false, glassay_skipped_barrier = false;
// A macro, since Mesa takes quadratic time and memory to inline a function at every site.
#define GLASSAY_TRUSTED !(glassay_ran_away || glassay_cut_short || glassay_skipped_barrier)

// ---- Who this invocation is. The dispatch runs in batches, which the ids here look through.

// They are macros, for the same reason.
#define glassay_flatten(at, size) ((at).x + (size).x * ((at).y + (size).y * (at).z))
#define glassay_global_id() (gl_GlobalInvocationID + glassay_first_group * GLASSAY_LOCAL_SIZE)
#define glassay_invocations() (glassay_group_count * GLASSAY_LOCAL_SIZE)
#define glassay_invocation() glassay_flatten(glassay_global_id(), glassay_invocations())
#define glassay_group() glassay_flatten(gl_WorkGroupID + glassay_first_group, glassay_group_count)
#define glassay_group_in_batch() glassay_flatten(gl_WorkGroupID, gl_NumWorkGroups)

// False for the invocations that only round the dispatch up to whole groups.
#define glassay_asked_for() all(lessThan(glassay_global_id(), glassay_dispatch_threads))

// ---- Words of the arena.

uint glassay_hash(uint a, uint b) {
    uint hash = (a ^ (a >> 15)) * 0x2C1B3C6Du + b;
    hash = (hash ^ (hash >> 12)) * 0x297A2D39u;
    return hash ^ (hash >> 15);
}

// Looking first costs less than the atomic, and the bits are usually set already.
void glassay_set(uint word, uint bits) {
    if (bits != 0u && (glassay_words[word] & bits) != bits) atomicOr(glassay_words[word], bits);
}

bool glassay_bit(uint bitmap, uint index) {
    return (glassay_words[bitmap + (index >> 5)] >> (index & 31u) & 1u) != 0u;
}

void glassay_put(uint word, uvec4 values) {
    glassay_words[word] = values.x;
    glassay_words[word + 1u] = values.y;
    glassay_words[word + 2u] = values.z;
    glassay_words[word + 3u] = values.w;
}

// ---- Findings, statistics and prints.

// An Example's failed_before.
uvec2 glassay_failed = uvec2(0u);

// Sends an invocation's tally of one site. tallies.rs gathers those.
void glassay_record(uint count, uint site, uint call_path, uvec4 first, uvec4 second,
                    uvec2 failed) {
    uint totals = glassay_arena_sites + site * GLASSAY_site_WORDS;
    atomicAdd(glassay_words[totals + GLASSAY_site_count], count);

    // Only a new lowest invocation sends its values, so the example is the same on every run.
    uint lowest = totals + GLASSAY_site_lowest, id = glassay_invocation();
    if (glassay_words[lowest] < ~id && atomicMax(glassay_words[lowest], ~id) < ~id) {
        uint index = atomicAdd(glassay_words[GLASSAY_header_example_count], 1u);
        if (index < GLASSAY_MOST_EXAMPLES) {
            uint example = glassay_arena_examples + index * GLASSAY_example_WORDS;
            glassay_words[example + GLASSAY_example_site] = site;
            glassay_words[example + GLASSAY_example_invocation] = id;
            glassay_put(example + GLASSAY_example_values, first);
            glassay_put(example + GLASSAY_example_values + 4u, second);
            glassay_words[example + GLASSAY_example_call_path] = call_path;
            glassay_words[example + GLASSAY_example_failed_before] = failed.x;
            glassay_words[example + GLASSAY_example_failed_before + 1u] = failed.y;
        }
    }
}

void glassay_measure(uint value, uint statistic, bool is_count) {
    uint word = glassay_arena_statistics + statistic;
    if (is_count) atomicAdd(glassay_words[word], value);
    else if (glassay_words[word] < value) atomicMax(glassay_words[word], value);
}

void glassay_keep_highest(bool when, uint statistic, uint value) {
    uint word = glassay_arena_statistics + statistic;
    if (when && glassay_words[word] < value) atomicMax(glassay_words[word], value);
}

// Reserves room for a print's arguments. Gives their first word, or 0 if it is not to be made.
uint glassay_print(uint site, uint words) {
    uint only = glassay_pass_printing_invocation;
    if (!(GLASSAY_TRUSTED) || (only != 0u && only != glassay_invocation() + 1u)) return 0u;
    if (glassay_words[GLASSAY_header_print_words] > GLASSAY_PRINT_WORDS) return 0u;
    uint start = atomicAdd(glassay_words[GLASSAY_header_print_words], words + 2u);
    if (start + words + 2u > GLASSAY_PRINT_WORDS) return 0u;
    glassay_words[glassay_arena_prints + start] = site + 1u;
    glassay_words[glassay_arena_prints + start + 1u] = glassay_invocation();
    return glassay_arena_prints + start + 2u;
}

// Whether a sample is sure to read a level of which nothing is written. The first three arguments
// are a SampledLevels. Near the point where the choice of levels changes, drivers go either way.
bool glassay_samples_blank(uint blank, uint blends, uint count, float lod) {
    lod = clamp(lod, 0.0, float(count - 1u));
    uvec2 levels = uvec2(lod + (blends != 0u ? vec2(0.05, 0.95) : vec2(0.45, 0.55)));
    bvec2 are_blank = notEqual(uvec2(blank) >> levels & 1u, uvec2(0u));
    return blends != 0u ? any(are_blank) : all(are_blank);
}

// ---- Labels. labels/mod.rs says what they are.

uint glassay_if_unset(uint label) { return label >= GLASSAY_FIRST_UNSET ? label : 0u; }

// A float that is finite has no label of an infinity, whatever its operands had.
uint glassay_label_float(bool is_infinite, uint inherited, uint own) {
    return is_infinite ? (inherited != 0u ? inherited : own) : glassay_if_unset(inherited);
}

// ---- Races. checks/race.rs gives the model.

// An accessor number says who made an access and when. It counts by group, then by epoch, then by
// invocation, and is never 0. Past the last epoch that fits, more locations become suspects.
struct glassay_Accessor {
    uint number;
    // The first numbers of its epoch and of its group, and how many a group has.
    uint epoch_start, group_start, group_span;
};

glassay_Accessor glassay_accessor(bool is_shared, uint group, uint invocation) {
    // Only one group sees a shared variable, which leaves all the numbers for epochs.
    uint epochs = is_shared ? 0xFFFFFFFEu / GLASSAY_GROUP_SIZE : glassay_dispatch_epochs;
    uint span = epochs * GLASSAY_GROUP_SIZE;
    uint group_start = (is_shared ? 0u : group) * span + 1u;
    uint epoch_start = group_start + min(glassay_epoch, epochs - 1u) * GLASSAY_GROUP_SIZE;
    return glassay_Accessor(epoch_start + invocation, epoch_start, group_start, span);
}

glassay_Accessor glassay_ascending(bool is_shared) {
    return glassay_accessor(is_shared, glassay_group(), gl_LocalInvocationIndex);
}

// With groups and invocations reversed, so that the highest number is the lowest invocation's.
glassay_Accessor glassay_descending(bool is_shared) {
    uint groups = glassay_group_count.x * glassay_group_count.y * glassay_group_count.z;
    uint invocation = GLASSAY_GROUP_SIZE - 1u - gl_LocalInvocationIndex;
    return glassay_accessor(is_shared, groups - 1u - glassay_group(), invocation);
}

// Whether no barrier lies between another's access and this one.
bool glassay_is_concurrent(uint other, glassay_Accessor own) {
    bool same_epoch = other - own.epoch_start < GLASSAY_GROUP_SIZE;
    bool other_group = other - own.group_start >= own.group_span;
    return other != 0u && other != own.number && (same_epoch || other_group);
}

bool glassay_is_other_invocation(uint other) {
    return other != 0u && (other - 1u) % GLASSAY_GROUP_SIZE != gl_LocalInvocationIndex;
}

// Each is a set of Fences.
uint glassay_awaits_fence = 0u;   // A coherent write was made since the last such fence.
uint glassay_logged_change = 0u;  // A change was logged since the last such fence.
uint glassay_fenced = 0u;         // There has been such a fence.
uint glassay_fenced_in_epoch = 0u;

bool glassay_log_is_full = false;
// The invocation's last entry: its first word or 0, and its tag, location and epoch.
uint glassay_last_entry = 0u;
uvec3 glassay_last_logged = uvec3(0u);

// A wait repeats one look without end, and `may_repeat` lets one entry stand for all of those.
// This is inlined at every access, and llvmpipe's compile time is quadratic in memory operations
// and branches, so it has as few as can be.
void glassay_log(bool when, bool may_repeat, uint tag, uint location, uint value) {
    uvec3 logged = uvec3(tag, location, glassay_epoch);
    when = when && !(may_repeat && logged == glassay_last_logged);
    glassay_last_logged = when ? logged : glassay_last_logged;
    glassay_last_entry = when ? 0u : glassay_last_entry;

    uint index = GLASSAY_MOST_LOGGED;
    when = when && !glassay_log_is_full;
    if (when) index = atomicAdd(glassay_words[GLASSAY_header_log_count], 1u);
    glassay_log_is_full = glassay_log_is_full || (when && index >= GLASSAY_MOST_LOGGED);
    if (index < GLASSAY_MOST_LOGGED) {
        uint entry = glassay_arena_log + index * GLASSAY_log_entry_WORDS;
        uint invocation = glassay_group() * GLASSAY_GROUP_SIZE + gl_LocalInvocationIndex;
        tag |= glassay_fenced << GLASSAY_FENCED_SHIFT;
        tag |= glassay_fenced_in_epoch << GLASSAY_FENCED_IN_EPOCH_SHIFT;
        glassay_words[entry + GLASSAY_log_entry_what] = tag;
        glassay_words[entry + GLASSAY_log_entry_location] = location;
        glassay_words[entry + GLASSAY_log_entry_invocation] = invocation;
        glassay_words[entry + GLASSAY_log_entry_epoch] = glassay_epoch;
        glassay_words[entry + GLASSAY_log_entry_value] = value;
        glassay_last_entry = entry;
    }
}

// One pass marks the suspect locations. The next logs every access to those that are marked, and
// there this tells whether to log.
bool glassay_mark(bool is_suspect, uint site, uint index) {
    index &= GLASSAY_SUSPECT_BITS - 1u;
    uint word = glassay_arena_suspects + (index >> 5), bit = 1u << (index & 31u);
    bool logs = glassay_pass_logs_accesses != 0u, marks = is_suspect && !logs;
    bool is_marked = (atomicOr(glassay_words[word], marks ? bit : 0u) & bit) != 0u;
    if (marks) atomicMax(glassay_words[glassay_arena_lowest_suspects + site], ~index);
    glassay_flags |= logs && is_suspect && !is_marked ? GLASSAY_UNLOGGED_SUSPECT : 0u;
    return logs && is_marked;
}

// `changed` is the Fences that cover the access, or none for a read.
void glassay_log_access(bool when, uint tag, uint location, uint value, uint changed) {
    glassay_log(when, changed == 0u, tag, location, value);
    glassay_logged_change |= when ? changed : 0u;
}

// The entry of the atomic that is about to be made, or 0.
uint glassay_atomic_entry = 0u;

void glassay_log_atomic(bool when, uint tag, uint location, bool may_repeat) {
    when = when && glassay_pass_logs_atomics != 0u && GLASSAY_TRUSTED;
    glassay_log(when, may_repeat, tag, location, 0u);
    glassay_atomic_entry = when ? glassay_last_entry : 0u;
}

void glassay_log_result(uint found) {
    uint entry = glassay_atomic_entry;
    if (entry != 0u) glassay_words[entry + GLASSAY_log_entry_value] = found;
}

// Runs before each of the user's fences.
bool glassay_fence(uint fences) {
    if ((glassay_logged_change & fences) != 0u) glassay_log(true, false, 0u, fences, 0u);
    glassay_logged_change &= ~fences;
    glassay_awaits_fence &= ~fences;
    glassay_fenced |= fences;
    glassay_fenced_in_epoch |= fences;
    return true;
}

// ---- Barriers. divergence.rs gives the model.

// The first word of this invocation's Arrival, which it writes only if its group is watched.
uint glassay_own_arrival() {
    return glassay_arena_arrivals + gl_LocalInvocationIndex * GLASSAY_arrival_WORDS;
}

bool glassay_is_watched() { return glassay_pass_watched_group == glassay_group() + 1u; }

// `way` tells this arrival from one through another call, or in another iteration.
void glassay_barrier(uint site, uint way) {
    glassay_flags |= glassay_awaits_fence != 0u ? GLASSAY_UNFENCED : 0u;
#if GLASSAY_HAS_TRIALS
    if (!glassay_skipped_barrier) {
        uint trial = glassay_arena_trials + glassay_group() * GLASSAY_trial_WORDS;
        way = glassay_hash(glassay_hash(site, way), glassay_epoch) | 1u;
        // The first invocation's share cancels all the others', if they all arrive alike.
        uint share = gl_LocalInvocationIndex == 0u ? way * (1u - GLASSAY_GROUP_SIZE) : way;
        atomicAdd(glassay_words[trial + GLASSAY_trial_disagreement], share);
        if (glassay_epoch >= glassay_words[trial + GLASSAY_trial_allowed]) {
            glassay_skipped_barrier = true;
            glassay_flags |= GLASSAY_SKIPPED_BARRIER;
            atomicMax(glassay_words[trial + GLASSAY_trial_stopped_at], site + 1u);
            if (glassay_is_watched()) {
                glassay_words[glassay_own_arrival() + GLASSAY_arrival_barrier] = site + 1u;
                glassay_words[glassay_own_arrival() + GLASSAY_arrival_way] = way;
            }
        }
    }
    if (!glassay_skipped_barrier)
#endif
    {
        // The shadows lie in a buffer, which barrier() alone would not order.
        groupMemoryBarrier();
        barrier();
    }
    glassay_epoch++;
    glassay_fenced_in_epoch = 0u;
}

// ---- Loops. Each condition is followed by one of these three, which count its iterations.

// Iterations of all loops, and of those that the whole group runs alike.
uint glassay_spent = 0u, glassay_spent_together = 0u;
// The iterations and the site of the longest of the loops that were stopped.
uint glassay_longest = 0u, glassay_longest_site = 0u;

// For a loop whose end is certain. It adds no exit, so that drivers can still unroll the loop.
bool glassay_count_iteration(inout uint iterations) {
    glassay_ran_away = glassay_ran_away || glassay_spent >= GLASSAY_LOOP_BUDGET;
    glassay_spent++;
    iterations++;
    return true;
}

bool glassay_may_iterate(inout uint iterations) {
    if (glassay_ran_away || glassay_skipped_barrier) return false;
    return glassay_count_iteration(iterations) && !glassay_ran_away;
}

// For a loop that a whole group runs alike, and must leave alike, or its barriers would diverge.
bool glassay_may_iterate_together(inout uint iterations) {
    if (glassay_spent_together > GLASSAY_LOOP_BUDGET || glassay_skipped_barrier) return false;
    glassay_spent_together++;
    return glassay_count_iteration(iterations);
}

// A loop that ends while its condition is true, and not by `break`, was ended by the driver.
void glassay_leave_loop(bool condition, uint iterations, uint site) {
    glassay_cut_short = glassay_cut_short || condition;
    bool is_longest = (condition || glassay_ran_away) && iterations > glassay_longest;
    glassay_longest_site = is_longest ? site : glassay_longest_site;
    glassay_longest = is_longest ? iterations : glassay_longest;
}

bool glassay_fault_in_loop() {
    return (glassay_ran_away || glassay_cut_short) && glassay_longest != 0u;
}

// Each loop has two sites: for running away, and for being cut short.
void glassay_record_loop() {
    uint site = glassay_longest_site + (glassay_ran_away ? 0u : 1u);
    uvec4 values = uvec4(glassay_longest, glassay_spent, 0u, 0u);
    glassay_record(1u, site, GLASSAY_NO_CALL_PATH, values, uvec4(0u), glassay_failed);
}

// ---- The start and the end of an invocation.

#if GLASSAY_STOPS_GROUPS
shared uint glassay_group_may_run;
#endif

bool glassay_follows_runaway() {
    return glassay_words[GLASSAY_header_lowest_runaway] > ~glassay_invocation();
}

// Once one invocation has run away, later ones need not spend their budgets too.
bool glassay_begin() {
#if GLASSAY_STOPS_INVOCATIONS
    return !glassay_follows_runaway();
#elif GLASSAY_STOPS_GROUPS
    if (gl_LocalInvocationIndex == 0u) glassay_group_may_run = uint(!glassay_follows_runaway());
    barrier();
    return glassay_group_may_run != 0u;
#else
    return true;
#endif
}

void glassay_end() {
#if GLASSAY_HAS_TRIALS
    // Tells an invocation that ended from one that the driver lost.
    if (glassay_is_watched() && !glassay_skipped_barrier) {
        glassay_words[glassay_own_arrival() + GLASSAY_arrival_way] = 1u;
    }
#endif
    if (glassay_flags != 0u) {
        atomicOr(glassay_words[GLASSAY_header_flags], glassay_flags);
        if ((glassay_flags & GLASSAY_FAULT) != 0u) {
            uint group = glassay_group();
            uint word = glassay_arena_faulty_groups + (group >> 5);
            atomicOr(glassay_words[word], 1u << (group & 31u));
            atomicMax(glassay_words[GLASSAY_header_lowest_faulty], ~glassay_invocation());
        }
        if (glassay_ran_away) {
            atomicMax(glassay_words[GLASSAY_header_lowest_runaway], ~glassay_invocation());
        }
    }
}
