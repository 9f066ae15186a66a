// Turning one PTX function into basic blocks.
#pragma once

#include "protocol/statements/kernels.def"
#include "sim/decode/draft.h"
#include "sim/ptx/debug_index.h"

// Where a .local or .param variable is kept: a plain scalar parameter is just a register.
typedef struct {
    const PtxVariable *variable;
    bool is_in_frame;
    Operand operand;
    uint32_t frame_offset;
} Home;

typedef struct {
    Draft *draft;
    uint32_t function;
    Module *module;
    const PtxFunction *source;
    const PtxInstruction *at;
    uint32_t place;
    uint32_t block;
    uint32_t *block_at;    // beside the instructions; 0 where no label stands
    Operand *registers;    // beside the source's
    bool *holds_frame;     // likewise: %SP and %SPL
    bool *varies;          // likewise, from lane to lane; made on first use
    uint8_t *merged_sizes; // beside the instructions: see Instruction
    ARRAY(Home) homes;
    Operand frame; // its base address
    Operand carry; // made on first use
    Lack lack;     // set when the instruction at hand cannot be simulated
    const char *lacking;
    NoteSpan notes; // those that are still to be made
} Lowering;

Function *current_function(const Lowering *lowering);
Body *current_body(const Lowering *lowering);
uint32_t new_block(Lowering *lowering);
// Valid until the next one is emitted.
Instruction *emit(Lowering *lowering, Instruction instruction);
// Emits a terminator whose `next` is a new basic block, and goes on there.
void emit_and_continue(Lowering *lowering, Instruction instruction);
void add_source(Instruction *instruction, Operand source, unsigned size);
// The first refusal of an instruction stands.
void refuse_for(Lowering *lowering, Lack lack, const char *name);
void refuse_instruction(Lowering *lowering);

// Emits `function` of one source, and returns the new register that holds its result.
Operand emit_move(Lowering *lowering, AluFunction *function, uint32_t mode, Operand source,
                  unsigned source_size, unsigned result_size);
void emit_copy(Lowering *lowering, Operand to, Operand from);
Operand emit_add(Lowering *lowering, Operand address, uint64_t amount);

// An operand as a row of the type's width, and the reverse.
Operand read_operand(Lowering *lowering, const PtxOperand *operand, PtxType type);
void write_operand(Lowering *lowering, const PtxOperand *operand, Operand value, PtxType type);
// Converts between rows; a narrow `value` is taken to hold a `type`.
Operand resize(Lowering *lowering, Operand value, PtxType type, bool to_wide);
bool is_wide(const Lowering *lowering, Operand value);
const Home *home_of(const Lowering *lowering, const PtxVariable *variable);
// The variable's offset among the kernel's parameters, or -1.
long parameter_offset(const Lowering *lowering, const PtxVariable *variable);
// What to add to the frame's address to reach the source variable at this offset.
uint64_t local_displacement(const Lowering *lowering, uint64_t offset);

// Where a card would put it. An array with no length lies after the rest, and counts as 0.
uint32_t shared_offset_of(Lowering *lowering, const PtxVariable *variable);

// For each register, how many of its low bits are sure to be zero, up to 4. The caller frees it.
uint8_t *find_low_zeros(Lowering *lowering);
// The same for any operand. An address's own offset is left out.
unsigned low_zeros_of(Lowering *lowering, const uint8_t *zeros, const PtxOperand *operand);
// Fills in `merged_sizes`, once the labels are known.
void find_merged_accesses(Lowering *lowering);

// Those that stand before the instruction, up to this kind; none unless notes are on.
void lower_notes(Lowering *lowering, uint32_t instruction, NoteKind last_kind);

// Each returns false when the instruction is not of its family.
bool lower_arithmetic(Lowering *lowering, const PtxInstruction *instruction);
bool lower_memory(Lowering *lowering, const PtxInstruction *instruction);
bool lower_matrices(Lowering *lowering, const PtxInstruction *instruction);
bool lower_copies(Lowering *lowering, const PtxInstruction *instruction);
bool lower_texture(Lowering *lowering, const PtxInstruction *instruction);
bool lower_control(Lowering *lowering, const PtxInstruction *instruction);

// For the call of printf at hand, whose second parameter is `record`. NULL when it is not plain.
const PrintedValues *find_printed_values(const Lowering *lowering, const PtxVariable *record);

// Arguments and results pass through registers of their own, numbered from `*index`.
void send_variable(Lowering *lowering, const PtxVariable *variable, uint32_t *index);
void receive_variable(Lowering *lowering, const PtxVariable *variable, uint32_t *index);
void emit_return(Lowering *lowering);
