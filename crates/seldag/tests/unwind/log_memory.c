/* A QEMU plugin that logs the address and the value of each byte that the program touches. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int qemu_plugin_version = 1;

size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void *instruction);
void *qemu_plugin_insn_haddr(const void *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
void qemu_plugin_outs(const char *text);
void qemu_plugin_register_vcpu_mem_cb(void *instruction, void (*)(unsigned, uint32_t, uint64_t, void *), int flags, int kinds, void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));

/* `base` is where QEMU keeps the program's address zero. */
static void after_access(unsigned cpu, uint32_t access, uint64_t address, void *base) {
  for (uint64_t at = address; at < address + (1u << qemu_plugin_mem_size_shift(access)); at++) {
    char line[40];
    snprintf(line, sizeof line, "byte %llx %x\n", (unsigned long long)at, *(uint8_t *)((uintptr_t)base + at));
    qemu_plugin_outs(line);
  }
}

static void on_translation(uint64_t id, void *block) {
  enum { NO_REGISTERS = 0, READS_AND_WRITES = 3 };
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
    void *instruction = qemu_plugin_tb_get_insn(block, i);
    uintptr_t base = (uintptr_t)qemu_plugin_insn_haddr(instruction) - qemu_plugin_insn_vaddr(instruction);
    qemu_plugin_register_vcpu_mem_cb(instruction, after_access, NO_REGISTERS, READS_AND_WRITES, (void *)base);
  }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  return 0;
}
