// Threads that wait for one another through memory: locks and a chain of blocks.
// builds: default cuda12-sm80
#include "common.h"

struct Account {
    int lock;
    volatile long long balance;
};

// One thread of each block competes for the lock.
__global__ void lock_per_block(Account *account) {
    if (threadIdx.x == 0) {
        while (atomicCAS(&account->lock, 0, 1)) {
        }
        __threadfence();
    }
    for (int turn = 0; turn < 3; turn++) {
        __syncthreads();
        if (threadIdx.x == 20 * turn) account->balance += blockIdx.x + turn;
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(&account->lock, 0);
}

// The form that is safe even where lanes cannot wait for each other: the lock is released inside the loop.
__global__ void lock_per_thread(Account *accounts) {
    Account &account = accounts[thread_index() % 4];
    for (bool done = false; !done;) {
        if (atomicExch(&account.lock, 1) == 0) {
            __threadfence();
            account.balance += thread_index();
            __threadfence();
            atomicExch(&account.lock, 0);
            done = true;
        }
    }
}

// A block takes a ticket, so the block that it waits for has already started.
__global__ void chained_sum(volatile int *prefixes, int *tickets) {
    __shared__ int ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    int count = __syncthreads_count(threadIdx.x % (ticket + 1) == 0);
    if (threadIdx.x) return;
    while (ticket && !prefixes[ticket - 1]) {
    }
    prefixes[ticket] = count + (ticket ? prefixes[ticket - 1] : 0);
}

int main() {
    Array<Account> accounts(5);
    lock_per_block<<<12, 64>>>(accounts + 4);
    lock_per_thread<<<2, 48>>>(accounts);
    for (const Account &account : accounts.read()) printf("lock %d, balance %lld\n", account.lock, account.balance);

    Array<int> prefixes(20), tickets(1);
    chained_sum<<<20, 64>>>(prefixes, tickets);
    print_exact("chain", prefixes);
}
