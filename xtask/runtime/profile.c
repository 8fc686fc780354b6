/* A QEMU plugin that prints how often each packet ran, as lines of `executed ADDRESS COUNT` on the standard error. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int qemu_plugin_version = 1;

size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void *packet);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);

/* Packets that QEMU runs in one go. An address may be in several. */
static struct run {
  struct run *next;
  uint64_t count;
  size_t length;
  uint64_t addresses[];
} *runs;

static void on_translation(uint64_t id, void *block) {
  enum { ADD = 0 };
  size_t length = qemu_plugin_tb_n_insns(block);
  struct run *run = malloc(sizeof *run + length * sizeof *run->addresses);
  *run = (struct run){runs, 0, length};
  for (size_t i = 0; i < length; i++) run->addresses[i] = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, i));
  runs = run;
  qemu_plugin_register_vcpu_tb_exec_inline(block, ADD, &run->count, 1);
}

static void report(uint64_t id, void *data) {
  for (struct run *run = runs; run; run = run->next)
    for (size_t i = 0; i < run->length; i++) fprintf(stderr, "executed %" PRIx64 " %" PRIu64 "\n", run->addresses[i], run->count);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}
